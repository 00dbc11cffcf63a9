"""Particle swarm optimization, a rival in both papers."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.memory import Individuals


class ParticleSwarm(Individuals):
    """The global-best swarm with falling inertia. The defaults are the PM2.5 paper's.

    Neither paper limits the speed, but with both factors at 2 an unlimited swarm flies apart.
    """

    defaults: ClassVar[Mapping[str, float]] = {
        "inertia_start": 0.9,
        "inertia_end": 0.4,
        "cognitive": 2.0,
        "social": 2.0,
        "max_speed": 0.2,
    }
    memory = (*Individuals.memory, "velocity")

    def start(self) -> None:
        super().start()
        self.velocity: Positions = np.zeros_like(self.positions)

    def move(self, fitness: Doubles) -> Positions:
        self.remember(fitness)
        first, last = self.settings["inertia_start"], self.settings["inertia_end"]
        x, limit = self.positions, self.settings["max_speed"]
        self.velocity = (
            (first + (last - first) * self.progress) * self.velocity
            + self.settings["cognitive"] * self.uniform() * (self.own_best - x)
            + self.settings["social"] * self.uniform() * (self.best_position - x)
        ).clip(-limit, limit)
        moved: Positions = x + self.velocity
        # A wall stops a particle, which its inertia would otherwise pin there.
        self.velocity[(moved < 0) | (moved > 1)] = 0
        return moved
