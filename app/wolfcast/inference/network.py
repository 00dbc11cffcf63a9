"""The forward pass of a trained dense network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wolfcast.inference.panel import Doubles, Floats


def _sigmoid(z: Doubles) -> Doubles:
    # In place: a fresh array for each step would cost more than the arithmetic.
    values = 0.5 * z
    np.tanh(values, out=values)
    values *= 0.5
    values += 0.5
    return values


def _silu(z: Doubles) -> Doubles:
    values = _sigmoid(z)
    values *= z
    return values


ACTIVATIONS: dict[str, Callable[[Doubles], Doubles]] = {
    "sigmoid": _sigmoid,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0.0),
    "silu": _silu,
}


@dataclass(frozen=True)
class Network:
    """Hidden layers with one activation, then one linear output."""

    activation: str
    # Each layer's [unit below + 1, unit]: its weights, and its biases as the last row.
    layers: tuple[Floats, ...]

    def predict(self, inputs: Doubles) -> Doubles:
        values = inputs
        for depth, layer in enumerate(self.layers):
            if depth:
                values = ACTIVATIONS[self.activation](values)
            values = values @ layer[:-1].astype(np.float64)
            values += layer[-1].astype(np.float64)
        return values[:, 0]
