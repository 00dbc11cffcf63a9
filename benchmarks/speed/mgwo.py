"""The PM2.5 paper's search on Baoding as a whole job, against mealpy around scikit-learn."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from benchmarks import reference
from benchmarks.papers import BAODING
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.figures import Figure, faster, no_worse, rmse, scaled_up, timed
from benchmarks.speed.tasks import Scaled
from wolfcast.client import Client
from wolfcast.inference.panel import Doubles
from wolfcast_worker.training.blocks import Blocks
from wolfcast_worker.training.examples import satellite_rows

# Wolves and iterations. The short search has a whole schedule too, from a random start to a pack
# that has closed in, since a wolf's cost depends on where it is.
_WHOLE, _SHORT = (20, 50), (10, 4)
_EVERY = 5


def measure(bench: Bench) -> Iterator[Figure]:
    stations, table = (
        part[part["station"].isin(BAODING["stations"])] for part in reference.read("hebei-2015")
    )
    # The paper's recipe reads no PM, so the days hidden from a job can lie among the others.
    hidden = pd.to_datetime(table["date"]).dt.dayofyear % _EVERY == 0
    with bench.deployment() as site, site.workers():
        client = site.client
        client.add_stations(stations)
        client.add_observations(table.assign(pm25=table["pm25"].mask(hidden)))
        blocks = Blocks.of(site.panel(), "pm25")
        raced, _ = timed(_job, client, race=True)
        exhaustive, _ = timed(_job, client, race=False)
        client.add_observations(table)
        panel = site.panel()
        seen = satellite_rows(panel, "pm25", "paper", "dbn")
        dates = pd.DatetimeIndex([panel.start + timedelta(day) for day in seen.day.tolist()])
        tested = dates.dayofyear % _EVERY == 0
        cells = pd.MultiIndex.from_arrays([np.take(panel.stations.names, seen.station), dates])
        observed = seen.rows.y[tested]
        errors = [rmse(_answers(client, number, cells[tested]), observed) for number in (1, 2)]

    known = np.flatnonzero(~tested)
    train, validation, _ = blocks.split(seen.station[known], seen.day[known])
    scaled = Scaled(seen.rows, known[train], "paper")
    wolves, iterations = _WHOLE if bench.full else _SHORT
    done, whole = wolves * iterations, _WHOLE[0] * _WHOLE[1]
    note = scaled_up(done, whole)

    def peer(log: bool) -> tuple[float, float]:
        found = bench.peer(
            "mealpy_search", wolves=wolves, iterations=iterations, log=log, cores=CORES,
            x=scaled.x[known], y=scaled.y[known], train=train, validation=validation,
            test=scaled.x[tested],
        )  # fmt: skip
        error = rmse(scaled.concentrations(found["modelled"]), observed)
        return found["search"] * whole / done + found["refit"], error

    (linear, error), (logarithmic, log_error) = peer(log=False), peer(log=True)
    work = f"MGWO-DBN, whole job, {len(known):,} rows; mealpy"
    yield faster(work, raced, linear, 100, note)
    yield no_worse("… test RMSE", errors[0], error, bench.full)
    yield faster(
        "… from kernels: no racing; mealpy on log scales", exhaustive, logarithmic, note=note
    )
    yield no_worse("… test RMSE of those two", errors[1], log_error, bench.full)
    yield faster("… from racing; no racing", raced, exhaustive)
    yield faster("… from log scales: mealpy with them; without", logarithmic, linear, note=note)


def _job(client: Client, race: bool) -> None:
    client.wait(client.optimize("pm25", "mgwo-dbn", preset="paper", parameters={"race": race}))


def _answers(client: Client, version: int, cells: pd.MultiIndex) -> Doubles:
    days = cells.get_level_values(1)
    series = client.series(days.min().date(), days.max().date(), version=version)
    series["date"] = pd.to_datetime(series["date"])
    values: Doubles = series.set_index(["station", "date"])["value"].loc[cells].to_numpy()
    return values
