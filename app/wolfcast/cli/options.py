"""Options that several commands share."""

from collections.abc import Callable, Iterable
from json import loads
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from wolfcast.client import Client

Url = Annotated[
    str | None,
    typer.Option(help="The service. [default: WOLFCAST_URL, or http://127.0.0.1:8000]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")]
Pollutant = Annotated[str, typer.Argument(help="pm25 or pm10.", callback=lambda t: pollutant(t))]


def connect(url: str | None) -> "Client":
    """The key comes from WOLFCAST_API_KEY alone: an argument would show in the process list."""
    from wolfcast.client import Client

    return Client(url)


def list_by_default(commands: typer.Typer, list_all: Callable[..., None]) -> None:
    """Make a group list when no command follows, and hand its own options on when one does."""

    @commands.callback(invoke_without_command=True)
    def group(context: typer.Context, json: Json = False, url: Url = None) -> None:
        if context.invoked_subcommand:
            context.default_map = {context.invoked_subcommand: {"json": json, "url": url}}
        else:
            list_all(json=json, url=url)


def pollutant(text: str) -> str:
    """PM2.5 as it is often typed."""
    return text.lower().replace(".", "")


def pairs(texts: Iterable[str] | None) -> dict[str, str] | None:
    """NAME=VALUE arguments as a mapping, or None for none."""
    found = {}
    for text in texts or ():
        name, equals, value = text.rpartition("=")
        if not equals:
            raise typer.BadParameter(f"{text!r} is not NAME=VALUE.")
        found[name] = value
    return found or None


def json_or_text(text: str) -> Any:
    """3, true and [10, 25] as JSON reads them, and any other word as it stands."""
    try:
        return loads(text)
    except ValueError:
        return text
