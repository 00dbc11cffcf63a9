"""The one way in for observations and weather forecasts, from files and live sources alike."""

import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol

import numpy as np
import pandas as pd
import sqlalchemy as sa

from wolfcast.errors import InvalidError
from wolfcast.observations import log
from wolfcast.observations.atmosphere import SEA_LEVEL_PRESSURE
from wolfcast.observations.changes import count_changes
from wolfcast.observations.readers.batch import Batch, Problem, Site
from wolfcast.observations.rebuild import Extent, rebuild, widened
from wolfcast.observations.report import add_notice, add_problems, some_of
from wolfcast.observations.schemas import ImportReport
from wolfcast.observations.screening import FIRST_YEAR, LAST_YEAR, screen
from wolfcast.observations.spool import FeedName, Spool
from wolfcast.observations.timeline import Timeline, load_feeds
from wolfcast.stations import catalog, editing
from wolfcast.stations.catalog import Station
from wolfcast.stations.clocks import DAY, local_now, zone
from wolfcast.store.database import Database
from wolfcast.store.observations import among, feeds, imports

# No clock on Earth is ahead of this one.
_EARLIEST_ZONE = "UTC+14"
_FUTURE = "This lies in the future, so it is no observation. For a forecast, pass `issued_at`."


class Batches(Protocol):
    """What a reader or a live source hands over."""

    @property
    def format(self) -> str: ...

    @property
    def batches(self) -> Iterable[Batch]: ...


class _NothingToKeep(Exception):
    """Rolls the transaction back."""


def ingest(
    database: Database,
    reading: Batches,
    *,
    source: str | None = None,
    dry_run: bool = False,
    issued_at: datetime | None = None,
    filename: str | None = None,
) -> ImportReport:
    """Store all of a reading in one transaction, or on any error none of it.

    `issued_at` marks a weather forecast; without an offset it is on each station's own clock.
    """
    if issued_at and not FIRST_YEAR <= issued_at.year <= LAST_YEAR:
        raise InvalidError("bad_issued_at", f"`issued_at` must lie in {FIRST_YEAR} to {LAST_YEAR}.")
    report = ImportReport(
        format=reading.format, source=source or reading.format, dry_run=dry_run, issued_at=issued_at
    )
    with tempfile.TemporaryFile() as file:
        spool = Spool(file)
        described: dict[Site, None] = {}
        for batch in reading.batches:
            described |= dict.fromkeys(batch.sites)
            if len(rows := screen(batch, report)):
                spool.add(batch, rows)
        spool.digest.update(repr((report.source, issued_at, list(spool.feeds))).encode())
        try:
            with database.change() as connection:
                _store(connection, spool, list(described), report, filename)
        except _NothingToKeep:
            pass
    return report


def _store(
    connection: sa.Connection,
    spool: Spool,
    described: list[Site],
    report: ImportReport,
    filename: str | None,
) -> None:
    saved = _save_sites(connection, spool, described, report)
    digest = spool.digest.hexdigest()
    earlier = connection.scalar(
        sa.select(sa.func.max(imports.c.id)).where(imports.c.digest == digest)
    )
    entry = imports.insert().values(
        imported_at=int(time.time()),
        filename=filename and "".join(filter(str.isprintable, filename[:255])),
        digest=digest,
        report={},
    )
    import_id = connection.execute(entry.returning(imports.c.id)).scalar_one()
    stations = [saved.stations[feed.station] for feed in spool.feeds]
    feed_ids = np.array(_feed_ids(connection, list(spool.feeds), saved.stations, report), np.int64)
    owners = feed_ids if report.issued_at else np.array([site.id for site in stations], np.int64)
    clocks = [local_now(site.timezone or _EARLIEST_ZONE) for site in stations]
    now = np.array(clocks, "M8[s]").astype(np.int64)

    altered = False
    for rows in spool.portions():
        if not report.issued_at:
            future = rows["start"] > np.where(rows["utc"], time.time(), now[rows["feed"]])
            lines = np.sort(rows["line"].to_numpy()[future])
            add_problems(
                report, (Problem(int(line), "date", _FUTURE) for line in lines), len(lines)
            )
            report.rejected += len(lines)
            rows = rows[~future]
        if len(rows):
            whose = np.unique(owners[rows["feed"]]).tolist()
            rows = rows.assign(feed=feed_ids[rows["feed"]], imported=import_id)
            altered |= _add(connection, rows, whose, import_id, report)

    edited = bool(saved.added or saved.changed)
    if report.dry_run:
        raise _NothingToKeep
    # An exact repeat leaves no trace, so that removing the import removes its rows.
    if not (altered or edited) and (earlier or not report.variables or not report.unchanged):
        report.id = earlier
        raise _NothingToKeep
    report.id = import_id
    stored = report.model_dump(mode="json")
    connection.execute(imports.update().where(imports.c.id == import_id).values(report=stored))


def _add(
    connection: sa.Connection,
    rows: pd.DataFrame,
    owners: list[int],
    import_id: int,
    report: ImportReport,
) -> bool:
    days = range(int(rows["start"].min()) // DAY, int(rows["start"].max()) // DAY + 1)
    extent = Extent(owners, widened(days) if rows["utc"].any() else days, bool(report.issued_at))
    sources = load_feeds(connection, owners, forecast=extent.forecast)
    stored = log.read(connection, sources.id, widened(extent.days))
    lines, faulty = rows.pop("line").to_numpy(), rows.pop("faulty").to_numpy()
    timeline = Timeline(pd.concat([rows, stored], ignore_index=True), sources)
    altered = count_changes(report, timeline, import_id, lines, faulty)
    if not report.dry_run:
        log.append(connection, import_id, rows)
        rebuild(connection, extent)
    return altered


def _save_sites(
    connection: sa.Connection, spool: Spool, described: list[Site], report: ImportReport
) -> editing.Saved:
    """Create the sites that have rows, or all that a file of nothing but sites describes."""
    names = dict.fromkeys(feed.station for feed in spool.feeds)
    existing = catalog.known(connection, [*names, *(site.station for site in described)])
    sites = [
        replace(site, role="monitor") if site.station in spool.with_pm else site
        for site in described
        if site.station in names or site.station in existing or not report.rows
    ]
    told = {site.station for site in sites}
    sites += [
        Site(name)
        for name in names
        if name not in told and (name in spool.with_pm or name not in existing)
    ]
    saved = editing.save(connection, sites, overwrite=False)
    stations = existing | saved.stations
    report.new_stations, report.stations = saved.added, len(names)
    if unzoned := sorted(name for name in spool.on_utc if stations[name].timezone is None):
        raise InvalidError(
            "no_timezone",
            f"The times are in UTC, and the local day of {some_of(unzoned)} is unknown. Give the "
            "time zone or coordinates with POST /stations, or pass `timezone` with the file.",
        )
    _note_gaps([stations[name] for name in names], report)
    return saved._replace(stations=stations)


def _note_gaps(stations: Sequence[Station], report: ImportReport) -> None:
    lenders = [site for site in stations if site.role != "monitor"]
    if lost := [site.station for site in lenders if None in (site.latitude, site.longitude)]:
        add_notice(
            report,
            f"With no coordinates, {some_of(lost)} can reach no monitor. "
            "Give them with POST /stations, or name the monitor with PUT /links.",
        )
    level = [site.station for site in stations if site.elevation_m is None and site not in lenders]
    if level and SEA_LEVEL_PRESSURE in report.variables:
        add_notice(report, f"Pressure stays at sea level until {some_of(level)} has `elevation_m`.")


def _feed_ids(
    connection: sa.Connection,
    names: Sequence[FeedName],
    stations: Mapping[str, Station],
    report: ImportReport,
) -> list[int]:
    def issued(site: Station) -> int | None:
        if not (moment := report.issued_at):
            return None
        return int(moment.replace(tzinfo=moment.tzinfo or zone(site.timezone)).timestamp())

    wanted = [
        (stations[name].id, issued(stations[name]), instrument, quality)
        for name, instrument, quality in names
    ]
    columns = (feeds.c.site_id, feeds.c.issued_at, feeds.c.instrument, feeds.c.quality)
    issues = {key[1] for key in wanted}
    query = sa.select(feeds.c.id, *columns).where(
        among(feeds.c.site_id, {key[0] for key in wanted}),
        feeds.c.source == report.source,
        feeds.c.issued_at.in_(issues) if report.issued_at else feeds.c.issued_at.is_(None),
    )
    found = {tuple(row[1:]): row.id for row in connection.execute(query)}
    if new := [key for key in wanted if key not in found]:
        connection.execute(
            feeds.insert().values(source=report.source),
            [
                {column.name: value for column, value in zip(columns, key, strict=True)}
                for key in new
            ],
        )
        found = {tuple(row[1:]): row.id for row in connection.execute(query)}
    return [found[key] for key in wanted]
