"""`wolfcast predict`."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wolfcast.cli import options
from wolfcast.cli.options import Json, Url, connect
from wolfcast.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from wolfcast.client import Client

_LONGEST_LEAD = 7
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def predict(
    station: Annotated[str | None, typer.Argument(help="[default: every station]")] = None,
    date: Annotated[
        str | None,
        typer.Option("--date", "--start", help="YYYY-MM-DD, yesterday, today or tomorrow."),
    ] = None,
    end: Annotated[str | None, typer.Option(help="The last day of a range.")] = None,
    latitude: Annotated[float | None, typer.Option(help="A place, for no station.")] = None,
    longitude: Annotated[float | None, typer.Option(help="Goes with --latitude.")] = None,
    pollutant: Annotated[str | None, typer.Option(help="[default: all with a model]")] = None,
    version: Annotated[int | None, typer.Option(help="[default: the live one]")] = None,
    kind: Annotated[str | None, typer.Option(help="satellite, estimate or forecast.")] = None,
    lead: Annotated[int | None, typer.Option(help="Of a forecast, in days.")] = None,
    issue_hour: Annotated[int | None, typer.Option(help="Of a forecast, 1 to 24.")] = None,
    weather: Annotated[str | None, typer.Option(help="`observed`, for a hindcast.")] = None,
    standard: Annotated[str | None, typer.Option(help="Of the AQI, such as us-epa.")] = None,
    threshold: Annotated[float | None, typer.Option(help="Of an exceedance, in µg/m³.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    json: Json = False,
    url: Url = None,
) -> None:
    """Predict a day, by default tomorrow, or a range of days."""
    query = {
        "station": station,
        "latitude": latitude,
        "longitude": longitude,
        "pollutant": pollutant and options.pollutant(pollutant),
        "version": version,
        "kind": kind,
        "lead": lead,
        "issue_hour": issue_hour,
        "weather": weather,
        "standard": standard,
        "threshold": threshold,
    }
    with connect(url) as client:
        date = date or _next_day(client)
        span = query | {"start": _day(date), "end": _day(end or date)}
        if csv:
            with client.connection.stream("GET", "/predict/series", span | {"format": "csv"}) as r:
                for chunk in r.iter_bytes():
                    typer.echo(chunk, nl=False)
        elif end or (station is None and latitude is None):
            items = list(client.connection.items("/predict/series", span | {"limit": 20_000}))
            (print_json if json else print_predictions)(items)
        else:
            answer = client.predict(date=_day(date), **query)  # type: ignore[arg-type]
            if json:
                print_json(answer)
                return
            print_predictions([{**answer, **prediction} for prediction in answer["predictions"]])
            for failure in answer["unanswered"]:
                say(failure["detail"], err=True)


def print_predictions(items: Sequence[Mapping[str, Any]]) -> None:
    """Predictions that carry their station and date."""
    columns = ("station", "date", "pollutant", "µg/m³", "90% interval", "measured", "AQI", "kind")
    print_table(
        (*columns, "exceedance", "missing"),
        [
            (
                item["station"],
                item["date"],
                item["pollutant"],
                float(item["value"]),
                "{low:.0f} to {high:.0f}".format(**item["interval"]),
                item["observed"],
                "{index:3} {category}".format(**item["aqi"]),
                item["kind"]
                + (f" +{item['lead']}" if item["lead"] else "")
                + "*" * item["in_sample"],
                "{probability:4.0%} > {threshold:g}".format(**item["exceedance"]),
                ", ".join(item["missing_inputs"]) or None,
            )
            for item in items
        ],
    )
    if any(item["in_sample"] for item in items):
        say("* The model was fitted on this day, so its error here flatters it.")


def _next_day(client: "Client") -> str:
    """Tomorrow, or the day after the data end if no forecast reaches that far."""
    tomorrow = dt.date.fromisoformat(_day("tomorrow"))
    ends = [station["last_date"] for station in client.connection.items("/stations", {})]
    last = dt.date.fromisoformat(max(filter(None, ends), default=str(tomorrow)))
    if (tomorrow - last).days <= _LONGEST_LEAD:
        return str(tomorrow)
    say(f"The data end on {last}, so this is the day after. --date picks another.", err=True)
    return str(last + dt.timedelta(1))


def _day(text: str) -> str:
    if (offset := _NAMED_DAYS.get(text.lower())) is None:
        return text
    return str(dt.datetime.now().astimezone().date() + dt.timedelta(offset))
