"""From a reader's rows to batches: the sites they name, and one batch for each kind of row."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from wolfcast.errors import InvalidError
from wolfcast.observations.readers import limits
from wolfcast.observations.readers.batch import Batch, Role, Site
from wolfcast.observations.readers.options import ReadOptions, zone_named
from wolfcast.observations.readers.tables.names import Meaning, meaning, variable
from wolfcast.observations.readers.tables.numbers import FILLS
from wolfcast.observations.readers.tables.table import Cells
from wolfcast.observations.readers.tables.units import scale

_KINDS: dict[str, Any] = {"span": timedelta(days=1), "utc": False, "quality": "verified"}
_RANGES = {"latitude": (-90, 90), "longitude": (-180, 360), "elevation_m": (-500, 9000)}


def no_rows(**fields: Any) -> Batch:
    """A batch that carries only sites, problems or ignored columns."""
    rows = pd.DataFrame({"station": "", "line": 0, "start": pd.Timestamp(0)}, index=range(0))
    return Batch(rows, _KINDS["span"], "local", **fields)


def batches(
    cells: Cells,
    *parts: pd.DataFrame,
    sites: Iterable[Site] = (),
    ignored: Iterable[str] = (),
    timezone: str | None = None,
) -> Iterator[Batch]:
    """Batches of rows indexed by line, the first with the chunk's sites and problems.

    Rows have `station`, `start` and variables, and may have `span`, `utc` and `quality`: without
    them a row is a verified local day. One with no station or start has been reported already.
    """
    made = [batch for rows in parts for batch in _by_kind(rows, timezone)] or [no_rows()]
    made[0].sites = list(sites)
    made[0].problems = sorted(set(cells.problems), key=lambda problem: (problem.line, problem[2]))
    made[0].ignored_columns = [*cells.table.ignored, *ignored]
    yield from made


def _by_kind(rows: pd.DataFrame, timezone: str | None) -> Iterator[Batch]:
    rows = rows[rows["start"].notna() & (rows["station"] != "")]
    rows = rows.rename_axis("line").reset_index()
    rows["start"] = rows["start"].astype("datetime64[us]")
    present = [name for name in _KINDS if name in rows]
    varying = [name for name in present if rows[name].nunique() > 1]
    for group in [group for _, group in rows.groupby(varying)] if varying else [rows]:
        if len(group):
            kind = _KINDS | {name: group[name].iloc[0] for name in present}
            yield Batch(
                group.drop(columns=present).reset_index(drop=True),
                pd.Timedelta(kind["span"]).to_pytimedelta(),
                "utc" if kind["utc"] else "local",
                kind["quality"],
                timezone=timezone,
            )


def station_ids(cells: Cells, text: "pd.Series[str]") -> "pd.Series[str]":
    """Each row's station. Empty, and a problem, where a cell cannot be one."""
    if given := cells.table.options.station:
        text = text.mask(text == "", given)
    distinct = pd.Series(text.unique())
    unfit = distinct.str.len().gt(limits.STATION_CHARACTERS) | distinct.str.contains("[\0-\x1f]")
    wrong = text.isin(distinct[unfit | (distinct == "")])
    cells.reject(text[wrong], "is not a station's name")
    return text.mask(wrong, "")


def site_details(cells: Cells, station: "pd.Series[str]", **headers: str | None) -> pd.DataFrame:
    """Each row's `station`, and the fields of a site from the columns named for them."""
    details = pd.DataFrame({"station": station})
    for name, header in headers.items():
        if header is None or not cells.table.has(header):
            continue
        text = cells.text(header)
        if name in _RANGES:
            # Mexico City lies at -99.
            values = cells.numbers(header, fills=[fill for fill in FILLS if fill < -500])
            if name == "elevation_m" and (known := meaning(header)):
                values *= cells.table.scale(header, known)[0]
            wrong = values.notna() & ~values.between(*_RANGES[name])
            cells.reject(text[wrong], "is outside {} to {}".format(*_RANGES[name]))
            values = values.mask(wrong)
            details[name] = (
                values.mask(values > 180, values - 360) if name == "longitude" else values
            )
        elif name == "timezone":
            zones = {cell: zone_name(cell) for cell in text.unique() if cell}
            details[name] = text.map(zones)
            cells.reject(text[details[name].isna() & (text != "")], "is not a time zone's name")
        else:
            details[name] = text.str.replace("[\0-\x1f]", " ", regex=True).mask(text == "")
    return details


def sites_of(details: pd.DataFrame, role: Role = "monitor") -> list[Site]:
    """One site for each station, with the last value of each field."""
    latest = details[details["station"] != ""].groupby("station", sort=False).last().reset_index()
    return [
        Site(role=role, **{str(name): value for name, value in row.items() if pd.notna(value)})
        for row in latest.to_dict("records")
    ]


def zone_name(text: str) -> str | None:
    """The tz database's name for a zone, or for an offset of whole hours."""
    zone = zone_named(text)
    if zone is None or hasattr(zone, "key"):
        return zone and str(zone)
    hours = (zone.utcoffset(None) or timedelta(0)) / timedelta(hours=1)
    return f"Etc/GMT{-int(hours):+d}" if hours.is_integer() and -12 <= hours <= 14 else None


def point_name(latitude: float, longitude: float) -> str:
    """The name of a site that has only coordinates."""
    return f"{abs(latitude):.3f}{'NS'[latitude < 0]}_{abs(longitude):.3f}{'EW'[longitude < 0]}"


def given_site(options: ReadOptions, role: Role, name: str | None = None) -> Site:
    """The site of a file that does not say where it is from, at most what it is called."""
    latitude, longitude = options.latitude, options.longitude
    if latitude is not None and longitude is not None:
        station = options.station or name or point_name(latitude, longitude)
        return Site(station, role, latitude=latitude, longitude=longitude)
    if options.station:
        return Site(options.station)
    raise InvalidError(
        "place_needed",
        "The file does not say where it was measured. Pass station, to store it under that "
        "station, or latitude and longitude.",
    )


def spread(
    cells: Cells,
    parameter: "pd.Series[str]",
    value: "pd.Series[str]",
    unit: "pd.Series[str]",
    meanings: Mapping[str, Meaning | None] | None = None,
) -> pd.DataFrame:
    """The values of a long table in a column for each variable, for the rows that have one."""
    given = dict(cells.table.options.units or {})
    columns: dict[str, pd.Series[float]] = {}
    numbers = cells.numbers_in(value)
    for name in parameter.unique():
        known = meanings.get(name) if meanings is not None else variable(name)
        if known is None:
            continue
        column = columns.setdefault(known.name, pd.Series(np.nan, parameter.index))
        for spelling in unit[parameter == name].unique():
            rows = (parameter == name) & (unit == spelling)
            if scale(known.name, spelling) is None and not {name, known.name} & set(given):
                cells.reject(unit[rows & numbers.notna()], f"is not a unit of {known.name}")
                continue
            factor, offset = cells.table.scale(name, known._replace(unit=spelling or known.unit))
            column[rows] = numbers[rows] * factor + offset
    return pd.DataFrame(columns, parameter.index)
