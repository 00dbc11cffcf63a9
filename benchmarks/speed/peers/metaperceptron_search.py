"""MetaPerceptron's GWO searches the weights of a tanh network."""

import time
from typing import Any

import numpy as np
import torch
from exchange import answer
from metaperceptron import MhaMlpRegressor


def search(
    nodes: list[int],
    wolves: int,
    iterations: int,
    cores: int,
    x: np.ndarray,
    y: np.ndarray,
    test: np.ndarray,
) -> dict[str, Any]:
    def fitted(threads: int, wolves: int, iterations: int) -> tuple[float, MhaMlpRegressor]:
        torch.set_num_threads(threads)
        model = MhaMlpRegressor(
            hidden_layers=nodes,
            act_names="Tanh",
            dropout_rates=None,
            optim="OriginalGWO",
            # Its epochs come after the random start.
            optim_params={"epoch": iterations - 1, "pop_size": wolves},
            seed=0,
            verbose=False,
        )
        started = time.perf_counter()
        model.fit(x, y)
        return time.perf_counter() - started, model

    # Its wolves share one network, so the cores go to PyTorch, if it is quicker with them.
    threads = min([1, cores] * 2, key=lambda count: fitted(count, 10, 3)[0])
    seconds, model = fitted(threads, wolves, iterations)
    return {"seconds": seconds, "modelled": model.predict(test).ravel().tolist()}


if __name__ == "__main__":
    answer(search)
