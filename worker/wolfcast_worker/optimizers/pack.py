"""The three leaders that every grey wolf search follows."""

import numpy as np

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Optimizer, Positions


class Pack(Optimizer):
    """Keeps α, β and δ: the three best positions seen so far, best first."""

    races = True
    memory = ("leaders", "leader_fitness")

    def start(self) -> None:
        self.leaders: Positions = self.positions[[0, 0, 0]]
        self.leader_fitness: Doubles = np.full(3, np.inf)

    def elect(self, fitness: Doubles) -> None:
        """Let the wolves just scored challenge the leaders.

        An equal score counts as the same wolf, or one position could hold all three ranks. While
        fewer than three finite scores are known, the last of them fills the ranks left over.
        """
        scores, first = np.unique(np.concatenate([self.leader_fitness, fitness]), return_index=True)
        ranks = np.minimum(np.arange(3), max(np.isfinite(scores).sum() - 1, 0))
        self.leaders = np.stack(
            [self.leaders[wolf] if wolf < 3 else self.positions[wolf - 3] for wolf in first[ranks]]
        )
        self.leader_fitness = scores[ranks]

    def convergence_factor(self) -> float:
        """a, falling in a straight line from 2 to 0 (PM2.5 paper, Eq 12)."""
        return 2 - 2 * self.progress
