"""Compiles every kernel into numba's cache: `python -m wolfcast_worker.fitting.warmup`."""

import numpy as np

from wolfcast.recipes import resolve
from wolfcast_worker.fitting.fit import Rows, fit


def compile_kernels() -> None:
    """Runs the smallest fits that reach them all. Once they are cached, it only loads them."""
    rows = Rows(np.eye(4, dtype=np.float32), np.arange(4.0))
    for algorithm in ("mgwo-dbn", "bgwo-dnn"):
        recipe = resolve(algorithm, "paper", 2, 2, {"nodes": 2, "epochs": 1})
        fit(rows, np.arange(3), np.array([3]), recipe, seed=0)


if __name__ == "__main__":
    compile_kernels()
