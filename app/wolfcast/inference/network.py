"""The forward pass of a trained dense network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wolfcast.inference.panel import Doubles, Floats

ACTIVATIONS: dict[str, Callable[[Doubles], Doubles]] = {
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0.0),
    "silu": lambda z: z * (0.5 + 0.5 * np.tanh(0.5 * z)),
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
            values = values @ layer[:-1] + layer[-1]
        return values[:, 0]
