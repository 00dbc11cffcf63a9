"""The time to a tuned model of beijing's PM2.5, against Optuna around a PyTorch MLP."""

import math
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.speed import tasks
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.figures import Figure, duration, faster, rmse, timed
from wolfcast.inference.regressor import Regressor
from wolfcast.recipes import resolve
from wolfcast_worker.fitting.fit import fit
from wolfcast_worker.fitting.watcher import Unwatched

_TRIALS, _TARGET, _SEEDS = 50, 5, 5
# The peer's kind of model: one plain ReLU network. Chosen on beijing's PM10 and on hebei-2015.
_PLAIN = {
    "members": 1,
    "activation": "relu",
    "layers": [1, 3],
    "nodes": [16, 128],
    "dropout": [0, 0.5],
    "learning_rate": [0.003, 0.05],
    "weight_decay": [1e-4, 0.1],
    "noise": 0,
    "averaging": 0,
    "rbm_epochs": 0,
    "epochs": 3,
    "min_updates": 1,
}


class _Stopwatch(Unwatched):
    """Notes when a search first reports an error as low as the goal."""

    def __init__(self, goal: float) -> None:
        super().__init__(CORES)
        self._goal, self._started = goal, time.perf_counter()
        self.seconds = math.inf

    def report(self, fraction: float, stage: str, best_error: float | None) -> None:
        if best_error is not None and best_error <= self._goal:
            self.seconds = min(self.seconds, time.perf_counter() - self._started)


def measure(bench: Bench) -> Iterator[Figure]:
    rows, day = tasks.beijing(bench, "pm25", "default", "dbn")
    # As in a job, every fifth block of ten days validates.
    held = day // 10 % 5 == 0
    train, validation = np.flatnonzero((day < 0) & ~held), np.flatnonzero((day < 0) & held)
    test = np.flatnonzero(day >= 0)
    scaled, observed = tasks.Scaled(rows, train, "default"), rows.y[validation]

    def errors(model: Regressor) -> list[float]:
        return [rmse(model.predict(rows.x[some]), rows.y[some]) for some in (validation, test)]

    # The error to reach moves by 3% between the peer's runs, so each side runs several times.
    races, ours, theirs = [], [], []
    for seed in range(_SEEDS):
        peer = bench.peer(
            "optuna_search", trials=_TRIALS, cores=CORES, seed=seed, x=scaled.x[train],
            y=scaled.y[train], held=scaled.x[validation], observed=observed,
            centre=scaled.target.centre, scale=scaled.target.scale, test=scaled.x[test],
            test_observed=rows.y[test],
        )  # fmt: skip
        recipe, watch = resolve("mgwo-dbn", "default", 8, 10, _PLAIN), _Stopwatch(peer["rmse"])
        ours.append(errors(fit(rows, train, validation, recipe, seed, watch).regressor))
        theirs.append([peer["rmse"], peer["test"]])
        races.append((watch.seconds, peer["reached"]))

    middle = sorted(races, key=lambda race: race[1] / race[0])[_SEEDS // 2]
    reached = sum(math.isfinite(seconds) for seconds, _ in races)
    work = f"To Optuna's validation error, {len(train):,} rows; {reached} of {_SEEDS} runs did"
    figure = faster(work, *middle, _TARGET, "in the median pair")
    yield figure if math.isfinite(middle[0]) else figure._replace(ours="not reached", ratio="")
    yield Figure("… RMSE in validation; on the year after", _medians(ours), _medians(theirs))
    recipe = resolve("auto", "default")
    seconds, default = timed(fit, rows, train, validation, recipe, 0, Unwatched(CORES))
    work = f"… the same of a whole default fit, which takes {duration(seconds)}"
    yield Figure(work, _medians([errors(default.regressor)]))


def _medians(runs: list[list[float]]) -> str:
    return "; ".join(f"{error:.1f}" for error in np.median(runs, axis=0))
