"""The list of commands. Each imports what it needs when it runs, so that `--help` is quick."""

import typer

from wolfcast.cli import (
    backups,
    demo,
    importing,
    jobs,
    models,
    predicting,
    serve,
    syncing,
    training,
)
from wolfcast.cli.failures import Commands

app = typer.Typer(
    cls=Commands,
    help="Particulate pollution where no monitor measured, and for the week ahead.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command("import")(importing.import_files)
app.command()(training.optimize)
app.command()(training.compare)
app.command()(predicting.predict)
app.command()(syncing.sync)
app.command()(syncing.cycle)
app.add_typer(syncing.sources, name="sources")
app.add_typer(models.commands, name="models")
app.add_typer(jobs.commands, name="jobs")
app.command()(serve.serve)
app.command()(serve.worker)
app.command()(serve.migrate)
app.command()(backups.backup)
app.command()(backups.restore)
