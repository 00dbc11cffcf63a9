"""The PM10 paper's search of a network's weights, against MetaPerceptron with GWO."""

from collections.abc import Iterator

import numpy as np

from benchmarks.speed import tasks
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.figures import Figure, faster, no_worse, rmse, scaled_up, timed
from wolfcast.inference.panel import Indices
from wolfcast.recipes import resolve
from wolfcast_worker.fitting.fit import Rows, fit
from wolfcast_worker.fitting.watcher import Unwatched

# (layers, nodes) -> how many times faster
_TARGETS = {(6, 10): 30, (8, 55): 20}
_ROWS, _WOLVES, _ITERATIONS = 3650, 150, 300
# Every iteration costs the peer the same.
_SHORT_ITERATIONS = 6


def measure(bench: Bench) -> Iterator[Figure]:
    rows, day = tasks.beijing(bench, "pm10", "paper", "dnn")
    train, test = tasks.draw(np.flatnonzero(day < 0), _ROWS), np.flatnonzero(day >= 0)
    scaled = tasks.Scaled(rows, train, "paper")
    iterations = _ITERATIONS if bench.full else _SHORT_ITERATIONS
    note = scaled_up(_WOLVES * iterations, _WOLVES * _ITERATIONS)
    for (layers, nodes), target in _TARGETS.items():
        raced, error = _search(rows, train, test, layers=layers, nodes=nodes, race=True)
        exhaustive, _ = _search(rows, train, test, layers=layers, nodes=nodes, race=False)
        peer = bench.peer(
            "metaperceptron_search", nodes=[nodes] * layers, wolves=_WOLVES, iterations=iterations,
            cores=CORES, x=scaled.x[train], y=scaled.y[train], test=scaled.x[test],
        )  # fmt: skip
        theirs = peer["seconds"] * _ITERATIONS / iterations
        their_error = rmse(scaled.concentrations(peer["modelled"]), rows.y[test])
        yield faster(f"BGWO-DNN, {layers} × {nodes}; MetaPerceptron", raced, theirs, target, note)
        yield no_worse("… test RMSE", error, their_error, bench.full)
        yield faster("… from kernels: no racing; MetaPerceptron", exhaustive, theirs, note=note)
        yield faster("… from racing; no racing", raced, exhaustive)


def _search(rows: Rows, train: Indices, test: Indices, **parameters: int) -> tuple[float, float]:
    """Seconds and the test RMSE. There are no validation rows, since the peer has none."""
    recipe = resolve("bgwo-dnn", "paper", parameters=parameters)
    seconds, found = timed(fit, rows, train, train[:0], recipe, 0, Unwatched(CORES))
    return seconds, rmse(found.regressor.predict(rows.x[test]), rows.y[test])
