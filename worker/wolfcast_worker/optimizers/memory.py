"""Two ways in which the rival searches remember good candidates."""

from typing import ClassVar

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Optimizer, Positions


class Individuals(Optimizer):
    """Each member keeps the best position that it has held itself."""

    memory: ClassVar[tuple[str, ...]] = ("own_best", "own_fitness")

    def start(self) -> None:
        self.own_best: Positions = self.positions.copy()
        self.own_fitness: Doubles = np.full(self.population, np.inf)

    def remember(self, fitness: Doubles) -> None:
        better = fitness <= self.own_fitness
        self.own_best[better] = self.positions[better]
        self.own_fitness[better] = fitness[better]


class Generations(Optimizer):
    """Children replace their parents, but for a share of `elites` who need no second scoring."""

    memory = ("elites", "elite_fitness")

    def start(self) -> None:
        self.elites: Positions = self.positions[:0]
        self.elite_fitness: Doubles = np.empty(0)

    def parents(self, fitness: Doubles) -> Positions:
        """The elites and the children just scored, less the worst: a population, best first."""
        scores = np.concatenate([self.elite_fitness, fitness])
        order = scores.argsort(kind="stable")[: self.population]
        ranked: Positions = np.concatenate([self.elites, self.positions])[order]
        count = int(np.ceil(self.settings["elites"] * self.population))
        self.elites, self.elite_fitness = ranked[:count], scores[order[:count]]
        return ranked

    def mutate(self, children: Positions, chance: float) -> Positions:
        """Give each variable, by that chance, a normal step of `mutation_step` × its range."""
        struck = self.uniform() < chance
        children[struck] += self.random.normal(0, self.settings["mutation_step"], struck.sum())
        return children
