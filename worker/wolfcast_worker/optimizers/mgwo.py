"""The PM2.5 paper's modified grey wolf optimizer."""

import math
from collections.abc import Mapping
from typing import ClassVar

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.gwo import GreyWolves


class ModifiedGreyWolves(GreyWolves):
    """GWO that explores for longer (Eq 15) and heeds a better leader more (Eqs 16-17)."""

    defaults: ClassVar[Mapping[str, float]] = {**GreyWolves.defaults, "k": 3}

    def convergence_factor(self) -> float:
        """Eq 15."""
        return 2 - 2 * math.pow(math.tan(math.pi * self.progress / 4), self.settings["k"])

    def weights(self) -> Doubles:
        """Eq 17. Fitness is an error, so positive; the clip gives 0 and inf a finite inverse."""
        inverse = 1 / self.leader_fitness.clip(1e-300, 1e300)
        weights: Doubles = inverse / inverse.sum()
        return weights
