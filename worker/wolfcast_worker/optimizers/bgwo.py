"""The PM10 paper's binary grey wolf optimizer."""

from collections.abc import Mapping
from functools import cache, reduce
from typing import ClassVar

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import expit, xlogy

from wolfcast.inference.panel import Doubles
from wolfcast_worker.optimizers.base import Positions
from wolfcast_worker.optimizers.pack import Pack

# Cells per unit of the grid on which the draws of A and C are integrated out.
_CELLS = 128


class BinaryGreyWolves(Pack):
    """Eqs 3-6 on bits, then Eqs 8-9.

    The paper draws A and C for each leader, then R, for every bit. The outcome depends only on a,
    the wolf's bit and how many leaders have a 1, so A and C are integrated out once per iteration
    and a bit takes one draw. Departure: A and C follow Eqs 3-4, not Table 1's fixed values.
    """

    binary = True
    defaults: ClassVar[Mapping[str, float]] = {"theta": 20, "sigma": 0.49, "phi": 0.98}

    def move(self, fitness: Doubles) -> Positions:
        self.elect(fitness)
        limits = (self.chances(self.convergence_factor()) * (2**32 - 1)).astype(np.uint32)
        votes = self.leaders.sum(axis=0, dtype=np.uint8)
        keys = self.random.integers(0, 2**32, (self.population, 2), np.uint32)
        moved = np.empty_like(self.positions)
        _draw_bits(self.positions, limits[0].take(votes), limits[1].take(votes), keys, moved)
        return moved

    def transfer(self, pull: Doubles) -> Doubles:
        """Eq 9, 1 / (1 + φ exp(−θ (x − σ))), in a form that cannot overflow."""
        theta, sigma, phi = (self.settings[name] for name in ("theta", "sigma", "phi"))
        chance: Doubles = expit(theta * (pull - sigma) - np.log(phi))
        return chance

    def chances(self, a: float) -> Doubles:
        """The chance that Eq 8 gives a 1, by [the wolf's bit, the leaders that have a 1]."""
        table = np.empty((2, 4))
        for bit, votes in np.ndindex(table.shape):
            steps, masses = _summed_steps(bit, votes)
            table[bit, votes] = masses @ self.transfer((votes - a * steps) / 3)
        return table.clip(0, 1)


@cache
def _summed_steps(bit: int, votes: int) -> tuple[Doubles, Doubles]:
    """The values and probabilities of A₁D₁ + A₂D₂ + A₃D₃ in Eq 6, at a = 1."""
    leaders = [1] * votes + [0] * (3 - votes)
    masses = reduce(np.convolve, (_step_masses(bit, leader) for leader in leaders))
    return (np.arange(masses.size) - masses.size // 2) / _CELLS, masses


def _step_masses(bit: int, leader: int) -> Doubles:
    """The probability of A·D in each cell, for A uniform on ±1 and D = |C·leader − bit| (Eq 5)."""
    if not leader and not bit:
        return np.ones(1)
    reach = _CELLS * (2 if leader and not bit else 1)
    edges = ((np.arange(-reach, reach + 2) - 0.5) / reach).clip(-1, 1)
    # Under a leader's 0, D is 1 and A·D uniform. Under a 1, D is uniform too, and the product of
    # two uniforms has the distribution function (1 + u − u ln|u|) / 2.
    masses: Doubles = np.diff(edges - leader * xlogy(edges, np.abs(edges))) / 2
    return masses


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _draw_bits(
    bits: NDArray[np.uint8],
    limit_at_0: NDArray[np.uint32],
    limit_at_1: NDArray[np.uint32],
    keys: NDArray[np.uint32],
    moved: NDArray[np.uint8],
) -> None:
    """Eq 8. R is a keyed 32-bit hash of the bit's place, since a hash runs in vector registers."""
    u32 = np.uint32
    for wolf in range(bits.shape[0]):
        offset, mask = keys[wolf]
        for place in range(bits.shape[1]):
            r = u32(u32(u32(place) + offset) * u32(0x9E3779B1))
            r = u32(u32(r ^ (r >> u32(16)) ^ mask) * u32(0x21F0AAAD))
            r = u32(u32(r ^ (r >> u32(15))) * u32(0x735A2D97))
            at_0, at_1 = limit_at_0[place], limit_at_1[place]
            moved[wolf, place] = r < (at_1 if bits[wolf, place] else at_0)
