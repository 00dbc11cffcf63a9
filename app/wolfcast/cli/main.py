"""The list of commands. Each imports what it needs when it runs, so that `--help` is quick."""

import typer

from wolfcast.cli.failures import Commands

app = typer.Typer(
    cls=Commands,
    help="Particulate pollution where no monitor measured, and for the week ahead.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
