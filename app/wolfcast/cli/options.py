"""Options that several commands share."""

import json
from collections.abc import Iterable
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
        return json.loads(text)
    except ValueError:
        return text
