"""A DBN from scikit-learn: stacked RBMs give an MLP its starting weights."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from exchange import answer
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import BernoulliRBM, MLPRegressor
from threadpoolctl import threadpool_limits

RBM_EPOCHS, EPOCHS, BATCH = 50, 100, 32
warnings.simplefilter("ignore", ConvergenceWarning)


def train(
    x: np.ndarray, y: np.ndarray, nodes: Sequence[int], rate: float, momentum: float
) -> MLPRegressor:
    network = MLPRegressor(
        hidden_layer_sizes=nodes,
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=BATCH,
        learning_rate_init=rate,
        momentum=momentum,
        nesterovs_momentum=False,
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        warm_start=True,
        random_state=0,
    )
    # One batch makes the arrays that the RBMs' weights go into.
    network.partial_fit(x[:BATCH], y[:BATCH])
    below = x
    for layer, units in enumerate(nodes):
        rbm = BernoulliRBM(
            units, learning_rate=rate, batch_size=BATCH, n_iter=RBM_EPOCHS, random_state=0
        )
        below = rbm.fit_transform(below)
        network.coefs_[layer][:] = rbm.components_.T
        network.intercepts_[layer][:] = rbm.intercept_hidden_
    return network.fit(x, y)


def timed(x: np.ndarray, y: np.ndarray, shapes: list[list[int]], **rates: float) -> dict[str, Any]:
    seconds = []
    with threadpool_limits(1):
        for nodes in shapes:
            started = time.perf_counter()
            train(x, y, nodes, **rates)
            seconds.append(time.perf_counter() - started)
    return {"seconds": seconds}


if __name__ == "__main__":
    answer(timed)
