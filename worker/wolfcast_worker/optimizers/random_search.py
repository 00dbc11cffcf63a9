"""Random search: the control that any optimizer has to beat at an equal budget."""

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Optimizer, Positions


class RandomSearch(Optimizer):
    """Every candidate is a fresh uniform draw."""

    races = True

    def move(self, fitness: Doubles) -> Positions:
        return self.uniform()
