"""The capuchin search algorithm, a rival in the PM10 paper."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.memory import Individuals

_GRAVITY = 9.81


class Capuchins(Individuals):
    """The variant found in public ports, with the constants of Table 1.

    Its moves are not the same at every scale and lean toward zero, so it works on [−1, 1], the
    range for which it is used on weights. Velocity and relocation draw afresh for each dimension;
    the choice of move, the angle h and the step s once for each agent.
    """

    defaults: ClassVar[Mapping[str, float]] = {
        "inertia": 0.64,
        "cognitive": 1.0,
        "social": 1.0,
        "balance": 0.73,
        "elasticity": 9.0,
    }
    memory = (*Individuals.memory, "velocity")

    def start(self) -> None:
        super().start()
        self.velocity: Positions = 0.1 * (2 * self.positions - 1)

    def move(self, fitness: Doubles) -> Positions:
        self.remember(fitness)
        x, own, food = 2 * self.positions - 1, 2 * self.own_best - 1, 2 * self.best_position - 1
        previous = self.velocity
        self.velocity = (
            self.settings["inertia"] * previous
            + self.settings["cognitive"] * self.uniform() * (own - x)
            + self.settings["social"] * self.uniform() * (food - x)
        )
        moved = np.empty_like(x)
        leaders = math.ceil(self.population / 2)
        for agent in range(leaders):
            moved[agent] = self._lead(x[agent], self.velocity[agent], previous[agent], food)
        for agent in range(leaders, self.population):
            r1, r2, r3, r4 = self.random.random(4).tolist()
            s = (r1 + 2 * r2 - 3 * r3) / (1 + r4)
            other = own[self.random.integers(self.population)]
            aim = food + 2 * s * (other - x[agent]) + 2 * s * (x[agent] - own[agent])
            moved[agent] = (moved[agent - 1] + aim) / 2
        in_cube: Positions = (moved + 1) / 2
        return in_cube

    def _lead(self, x: Positions, v: Positions, previous: Positions, food: Positions) -> Positions:
        """One agent of the first half."""
        balance, elasticity = self.settings["balance"], self.settings["elasticity"]
        relocation, move, angle = self.random.random(3).tolist()
        h = 1.5 * angle
        if relocation < 0.1:
            tau = 2 * math.exp(-22 * self.progress)
            return tau * self.random.uniform(-1, 1, self.dimensions)
        moved: Positions
        if move < 0.15:  # a leap between trees
            moved = food + balance * v**2 * math.sin(2 * h) / _GRAVITY
        elif move < 0.30:  # a leap from the ground
            moved = food + elasticity * balance * v**2 * math.sin(2 * h) / _GRAVITY
        elif move < 0.90:  # a walk
            moved = x + v
        elif move < 0.95:  # a swing
            moved = food + balance * math.sin(h)
        else:  # a climb
            moved = food + balance * (v - previous)
        return moved
