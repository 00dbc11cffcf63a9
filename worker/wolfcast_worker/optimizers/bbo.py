"""Biogeography-based optimization, a rival in the PM10 paper."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.memory import Generations


class Biogeography(Generations):
    """Linear migration by rank, as in public ports, with the elites and mutation of Table 1.

    `mutation` is each variable's chance of a small normal step. Redrawing 13% of a network's
    weights, the other reading of the table, would undo all that migration had gained.
    """

    defaults: ClassVar[Mapping[str, float]] = {
        "elites": 0.09,
        "mutation": 0.13,
        "mutation_step": 0.02,
    }

    def move(self, fitness: Doubles) -> Positions:
        habitats, size = self.parents(fitness), self.population
        rank = np.arange(1, size + 1)
        immigration = (rank - 1) / max(size - 1, 1)
        arrives = self.uniform() < immigration[:, None]
        # Rank k emigrates in proportion to N − k, so it holds that many of the lots.
        lots = np.repeat(rank - 1, size - rank)
        donors = self.random.choice(lots, arrives.sum())
        children = habitats.copy()
        children[arrives] = habitats[donors, arrives.nonzero()[1]]
        return self.mutate(children, self.settings["mutation"])
