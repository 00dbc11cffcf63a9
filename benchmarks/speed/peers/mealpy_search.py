"""mealpy's GWO chooses the nodes and rates of scikit-learn's DBN, with a process per wolf."""

import time
from functools import partial
from typing import Any

import numpy as np
from exchange import answer
from mealpy import GWO, FloatVar
from sklearn_dbn import train as train_dbn
from threadpoolctl import threadpool_limits

# Nodes in each of two layers, the learning rate, and the momentum.
LOW, HIGH = np.array([1, 1, 0.001, 0]), np.array([500, 500, 1, 0.99])


def design(place: np.ndarray, log: bool) -> tuple[list[int], float, float]:
    values = LOW + place * (HIGH - LOW)
    if log:
        values[:3] = LOW[:3] * (HIGH[:3] / LOW[:3]) ** place[:3]
    return [round(values[0]), round(values[1])], float(values[2]), float(values[3])


def error(place: np.ndarray, log: bool, x: np.ndarray, y: np.ndarray, **rows: np.ndarray) -> float:
    train, held = rows["train"], rows["validation"]
    try:
        network = train_dbn(x[train], y[train], *design(place, log))
    except ValueError:  # Its weights diverged.
        return 1e9
    return float(np.nan_to_num(np.mean((network.predict(x[held]) - y[held]) ** 2), nan=1e9))


def search(
    wolves: int, iterations: int, log: bool, cores: int, test: np.ndarray, **known: np.ndarray
) -> dict[str, Any]:
    problem = {
        "obj_func": partial(error, log=log, **known),
        "bounds": FloatVar(lb=[0] * 4, ub=[1] * 4),
        "minmax": "min",
        "log_to": None,
    }
    # mealpy takes at most one worker fewer than the cores, and starts four if given no number.
    workers = min(cores - 1, 61) if cores > 5 else None
    # Left to draw the start in its processes, mealpy makes every wolf the same.
    start = np.random.default_rng(0).random((wolves, len(LOW)))
    started = time.perf_counter()
    with threadpool_limits(1):
        # Its epochs come after the random start.
        pack = GWO.OriginalGWO(epoch=iterations - 1, pop_size=wolves)
        best = pack.solve(problem, "process", workers, starting_solutions=start, seed=0).solution
    searched = time.perf_counter()
    modelled = train_dbn(known["x"], known["y"], *design(best, log)).predict(test).tolist()
    return {
        "search": searched - started,
        "refit": time.perf_counter() - searched,
        "modelled": modelled,
    }


if __name__ == "__main__":
    answer(search)
