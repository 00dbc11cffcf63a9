"""The grey wolf optimizer, by the equations of the PM2.5 paper's section 2.2."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.pack import Pack


class GreyWolves(Pack):
    """Eqs 10-14.

    C scales a leader's coordinates, so the steps depend on where zero lies. `origin` places it in
    the cube: 0 for sizes and rates, 0.5 for weights of either sign.
    """

    defaults: ClassVar[Mapping[str, float]] = {"origin": 0.0}

    def move(self, fitness: Doubles) -> Positions:
        self.elect(fitness)
        a, origin = self.convergence_factor(), self.settings["origin"]
        wolves = self.positions - origin
        moved = np.full_like(wolves, origin)
        for leader, weight in zip(self.leaders - origin, self.weights().tolist(), strict=True):
            A = 2 * a * self.uniform() - a  # Eq 10
            C = 2 * self.uniform()  # Eq 11
            pull = leader - A * np.abs(C * leader - wolves)  # Eq 13
            moved += weight * pull  # Eq 14, or Eq 16
        return moved

    def weights(self) -> Doubles:
        """Each leader's say in a wolf's next position (Eq 14)."""
        return np.full(3, 1 / 3)
