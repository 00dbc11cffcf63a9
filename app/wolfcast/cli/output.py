"""Print results. Whatever a file or a user named is shown as text, never obeyed."""

import json
import re
from collections.abc import Iterable, Sequence

import typer

# A terminal would act on these.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str = "", *, err: bool = False) -> None:
    typer.echo(_inert(text), err=err)


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers stand to the right. A column with no value at all is left out."""
    from rich.cells import cell_len

    # Padded here, since Rich's tables take a second for each thousand rows.
    padded = []
    for title, *values in zip(columns, *rows, strict=True):
        if all(value is None for value in values):
            continue
        numeric = any(type(value) in (int, float) for value in values)
        cells = [title, *map(_cell, values)]
        widths = list(map(cell_len, cells))
        widest = max(widths)
        gaps = [" " * (widest - width) for width in widths]
        padded.append([g + c if numeric else c + g for c, g in zip(cells, gaps, strict=True)])
    lines = ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
    if lines:
        typer.secho(lines[0], bold=True)
        typer.echo("\n".join(lines[1:]))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "" if value is None else _inert(str(value)).replace("\n", " ").replace("\t", " ")


def _inert(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
