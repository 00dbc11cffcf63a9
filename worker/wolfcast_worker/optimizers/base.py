"""What every search shares: the ask/tell cycle, the best so far, and a state that can be stored."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wolfcast.inference.panel import Doubles, Floats

# [candidate, dimension]: float32 in the unit cube, or uint8 bits
Positions = NDArray[Any]


class Optimizer(ABC):
    """Minimises over the unit cube, or over bits where `binary`.

    The random start counts as the first iteration, so that every search spends exactly
    `population` × `iterations` scores. An array that `ask` gave out is never changed afterwards.
    """

    binary: ClassVar[bool] = False
    # Only the best few scores steer the search, so a hopeless candidate may be told as inf.
    races: ClassVar[bool] = False
    defaults: ClassVar[Mapping[str, float]] = {}
    # The attributes that a search keeps between iterations, beside the common ones.
    memory: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        dimensions: int,
        population: int,
        iterations: int,
        seed: int,
        settings: Mapping[str, float],
    ) -> None:
        if unknown := sorted(settings.keys() - self.defaults.keys()):
            raise ValueError(f"{type(self).__name__} has no setting {', '.join(unknown)}")
        self.dimensions = dimensions
        self.population = population
        self.iterations = iterations
        self.settings = {**self.defaults, **settings}
        self.random = np.random.default_rng(seed)
        self.iteration = 0
        self.positions: Positions = (
            self.random.integers(0, 2, (population, dimensions), np.uint8)
            if self.binary
            else self.uniform()
        )
        self.best_position: Positions = self.positions[0]
        self.best_fitness = float("inf")
        self.start()

    @property
    def done(self) -> bool:
        return self.iteration >= self.iterations

    @property
    def progress(self) -> float:
        """The papers' t/T."""
        return self.iteration / self.iterations

    def ask(self) -> Positions:
        """The candidates to score next; the same ones until `tell`."""
        return self.positions

    def tell(self, fitness: ArrayLike) -> None:
        """Take one score per candidate, lower being better. NaN and inf rank last."""
        scores = np.asarray(fitness, np.float64).reshape(self.population)
        scores = np.where(np.isfinite(scores), scores, np.inf)
        best = scores.argmin()
        if scores[best] < self.best_fitness:
            self.best_position, self.best_fitness = self.positions[best].copy(), float(scores[best])
        self.iteration += 1
        moved = self.move(scores)
        self.positions = moved if self.binary else moved.astype(np.float32, copy=False).clip(0, 1)

    def state(self) -> dict[str, NDArray[Any]]:
        """Plain arrays from which `restore` continues bit for bit."""
        names = ("iteration", "positions", "best_position", "best_fitness", *self.memory)
        generator = json.dumps(self.random.bit_generator.state).encode()
        arrays = {name: np.array(getattr(self, name)) for name in names}
        return arrays | {"generator": np.array(bytearray(generator))}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Continue a search that was created with the same arguments."""
        for name in ("positions", "best_position", *self.memory):
            setattr(self, name, np.array(state[name]))
        self.iteration = state["iteration"].item()
        self.best_fitness = state["best_fitness"].item()
        self.random.bit_generator.state = json.loads(state["generator"].tobytes())

    def uniform(self) -> Floats:
        """A fresh draw in [0, 1) for each dimension of each candidate."""
        return self.random.random((self.population, self.dimensions), np.float32)

    def start(self) -> None:  # noqa: B027 - a search with no memory has nothing to set up
        """Set up the attributes named in `memory`."""

    @abstractmethod
    def move(self, fitness: Doubles) -> Positions:
        """The next candidates, given the scores of `positions`. `tell` clips them to the cube."""
