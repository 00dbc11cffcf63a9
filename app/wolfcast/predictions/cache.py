"""What a process remembers between requests. All but the parsed models lasts for one revision."""

import time
from datetime import date, datetime, timedelta
from typing import Annotated

import numpy as np
import sqlalchemy as sa
from fastapi import Depends, Request

from wolfcast.errors import NotFoundError
from wolfcast.inference.model import Model
from wolfcast.models import registry
from wolfcast.predictions.answering import Targets, answer
from wolfcast.predictions.block import Block
from wolfcast.predictions.choice import Options
from wolfcast.predictions.memo import Memo, NotCachedError
from wolfcast.predictions.predictor import Predictor, load_predictor
from wolfcast.stations import catalog
from wolfcast.stations.catalog import Station
from wolfcast.stations.clocks import zone
from wolfcast.store.database import Database
from wolfcast.store.models import models
from wolfcast.variables import POLLUTANTS

# A call to a model costs much the same for one cell as for thousands, so a block has many.
BLOCK_CELLS = 24_000
_BLOCK_DAYS = (16, 2048)
_KEPT_BLOCKS = 64
_KEPT_MODELS = 8


class View:
    """The store at one revision, until the next midnight at any station.

    With `wait=False` a method raises NotCachedError where it would query or compute.
    """

    def __init__(self, database: Database, parsed: Memo[Model]) -> None:
        self.database = database
        self._parsed = parsed
        kept = sa.select(*models.c["pollutant", "version", "digest"]).where(
            models.c.removed_at.is_(None)
        )
        with database.read() as connection:
            self.stations = {site.station: site for site in catalog.monitors(connection)}
            self.live = registry.live_numbers(connection)
            self._digests = {
                (row.pollutant, row.version): row.digest for row in connection.execute(kept)
            }
        zones = {None, *(station.timezone for station in self.stations.values())}
        self.expires = min(map(_next_midnight, zones))
        self._predictors: Memo[Predictor] = Memo(_KEPT_MODELS)
        self._blocks: Memo[Block] = Memo(_KEPT_BLOCKS)

    def station(self, name: str) -> Station:
        """A monitor that must exist."""
        if station := self.stations.get(name):
            return station
        raise NotFoundError(
            "unknown_station",
            f"There is no station {name[: catalog.LONGEST_ID]!r}. GET /stations lists them.",
        )

    def predictors(
        self, pollutant: str | None, version: int | None, *, wait: bool = True
    ) -> list[Predictor]:
        """The live or named version of one pollutant, or of each that has it; at least one."""
        wanted = [
            (name, version or self.live.get(name, 0))
            for name in ([pollutant] if pollutant else POLLUTANTS)
        ]
        if found := [self._predictor(*key, wait) for key in wanted if key in self._digests]:
            return found
        of = pollutant or "either pollutant"
        if version:
            raise NotFoundError(
                "unknown_version", f"There is no version {version} of {of}. GET /models lists them."
            )
        raise NotFoundError(
            "no_model",
            f"No model of {of} is live yet. Train one with POST /jobs/optimize, or promote a "
            "version that GET /models lists.",
        )

    def block(
        self, predictor: Predictor, options: Options, day: date, *, wait: bool = True
    ) -> Block:
        """The answers for all of a predictor's stations on a run of days that includes `day`."""
        length = block_days(len(predictor.stations))
        first = predictor.first_day
        number = (day - first).days // length

        def compute() -> Block:
            start = first + timedelta(number * length)
            days = predictor.clip(start, start + timedelta(length - 1))
            return self.answer(predictor, np.arange(len(predictor.stations)), *days, options)

        key = (predictor, options, number)
        return self._blocks.get(key, compute, wait=wait)

    def answer(
        self, predictor: Predictor, targets: Targets, start: date, end: date, options: Options
    ) -> Block:
        """Answer afresh, in a transaction of its own."""
        with self.database.read() as connection:
            return answer(connection, predictor, targets, start, end, options)

    def _predictor(self, pollutant: str, number: int, wait: bool) -> Predictor:
        def load() -> Predictor:
            with self.database.read() as connection:
                model = self._parsed.get(
                    self._digests[pollutant, number],
                    lambda: registry.load(connection, pollutant, number).model,
                )
                return load_predictor(connection, number, model)

        return self._predictors.get((pollutant, number), load, wait=wait)


class Cache:
    """Hands out the current view. One for each process."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._parsed: Memo[Model] = Memo(_KEPT_MODELS)
        # Two, so that a request that began before a change cannot push out the new view.
        self._views: Memo[View] = Memo(2)
        self._expired_at = 0.0

    def view(self, *, wait: bool = True) -> View:
        """A view that is no older than the revision, which is read before anything else."""
        revision = self._database.revision() if wait else self._database.recent_revision()
        if revision is None:
            raise NotCachedError
        key = (revision, self._expired_at)
        view = self._views.get(key, lambda: View(self._database, self._parsed), wait=wait)
        if time.time() < view.expires:
            return view
        self._expired_at = view.expires
        return self.view(wait=wait)


def block_days(targets: int) -> int:
    return min(max(BLOCK_CELLS // max(targets, 1), _BLOCK_DAYS[0]), _BLOCK_DAYS[1])


def _next_midnight(name: str | None) -> float:
    now = datetime.now(zone(name))
    return (now + timedelta(1)).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()


def _view(request: Request) -> View:
    cache: Cache = request.app.state.predictions
    return cache.view()


ViewDep = Annotated[View, Depends(_view)]
