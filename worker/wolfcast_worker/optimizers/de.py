"""Differential evolution, a rival in the PM2.5 paper."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.memory import Individuals


class DifferentialEvolution(Individuals):
    """DE/rand/1/bin with the paper's factors. A trial replaces its parent unless it is worse."""

    defaults: ClassVar[Mapping[str, float]] = {"scale": 0.5, "crossover": 0.2}

    def move(self, fitness: Doubles) -> Positions:
        self.remember(fitness)
        parents, size = self.own_best, self.population
        members = np.arange(size)
        # Three other members for each, all different where the population has four.
        offsets = 1 + self.random.random((size, max(size - 1, 1))).argsort(axis=1)
        base, plus, minus = parents[(members + offsets.take([0, 1, 2], 1, mode="wrap").T) % size]
        mutants = base + self.settings["scale"] * (plus - minus)
        crossed = self.uniform() < self.settings["crossover"]
        crossed[members, self.random.integers(self.dimensions, size=size)] = True
        return np.where(crossed, mutants, parents)
