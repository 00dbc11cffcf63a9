"""The time to a tuned model of beijing's PM2.5, against Optuna around a PyTorch MLP."""

from collections.abc import Iterator

import numpy as np

from benchmarks.speed import tasks
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.figures import Figure, duration, faster, no_worse, rmse, timed
from wolfcast.recipes import resolve
from wolfcast_worker.fitting.fit import fit
from wolfcast_worker.fitting.watcher import Unwatched

_TRIALS, _TARGET = 50, 5


def measure(bench: Bench) -> Iterator[Figure]:
    rows, day = tasks.beijing(bench, "pm25", "default", "dbn")
    # As in a job, every fifth block of ten days validates.
    held = day // 10 % 5 == 0
    train, validation = np.flatnonzero((day < 0) & ~held), np.flatnonzero((day < 0) & held)
    test = np.flatnonzero(day >= 0)
    scaled, observed = tasks.Scaled(rows, train, "default"), rows.y[validation]
    peer = bench.peer(
        "optuna_search", trials=_TRIALS, cores=CORES, x=scaled.x[train], y=scaled.y[train],
        held=scaled.x[validation], observed=observed, centre=scaled.target.centre,
        scale=scaled.target.scale, test=scaled.x[test], test_observed=rows.y[test],
    )  # fmt: skip
    note = f"to its best, of {duration(peer['seconds'])}"
    recipe = resolve("auto", "default")
    seconds, found = timed(fit, rows, train, validation, recipe, 0, Unwatched(CORES))
    error = rmse(found.regressor.predict(rows.x[validation]), observed)
    work = f"A whole default fit, {len(train):,} rows; Optuna"
    figure = faster(work, seconds, peer["reached"], _TARGET, note)
    yield figure if error <= peer["rmse"] else figure._replace(ratio="not reached", held=False)
    yield no_worse("… validation RMSE", error, peer["rmse"], whole=True)
    later = rmse(found.regressor.predict(rows.x[test]), rows.y[test])
    yield Figure("… RMSE on the year after", f"{later:.1f}", f"{peer['test']:.1f}")
