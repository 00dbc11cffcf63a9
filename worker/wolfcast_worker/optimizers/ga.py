"""A real-coded genetic algorithm, for the PM2.5 paper's GA-BP."""

from collections.abc import Mapping
from typing import ClassVar

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.memory import Generations


class GeneticAlgorithm(Generations):
    """Tournaments of three, blend crossover (BLX-0.5) and normal mutation.

    The paper gives no settings; these are common textbook ones. `mutation` is the mean number of
    genes that mutate in a child.
    """

    defaults: ClassVar[Mapping[str, float]] = {
        "crossover": 0.9,
        "mutation": 1.0,
        "mutation_step": 0.1,
        "elites": 0.1,
    }

    def move(self, fitness: Doubles) -> Positions:
        ranked, size = self.parents(fitness), self.population
        mothers, fathers = ranked[self.random.integers(size, size=(3, 2, size)).min(axis=0)]
        crossed = self.random.random((size, 1)) < self.settings["crossover"]
        children = mothers + crossed * (2 * self.uniform() - 0.5) * (fathers - mothers)
        return self.mutate(children, self.settings["mutation"] / self.dimensions)
