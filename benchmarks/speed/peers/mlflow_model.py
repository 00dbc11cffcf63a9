"""Save a 32-32 MLP for MLflow's model server."""

import logging
from typing import Any

import mlflow.sklearn
import numpy as np
from exchange import answer
from sklearn.neural_network import MLPRegressor


def save(folder: str, x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    network = MLPRegressor(hidden_layer_sizes=(32, 32), random_state=0).partial_fit(x, y)
    logging.disable(logging.WARNING)
    mlflow.sklearn.save_model(
        network, folder, serialization_format="cloudpickle", pip_requirements=["scikit-learn"]
    )
    return {}


if __name__ == "__main__":
    answer(save)
