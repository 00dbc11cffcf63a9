"""A network's design, and how a point of the unit cube stands for one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from wolfcast.recipes.settings import NetworkSettings
from wolfcast_worker.networks.lanes import LANES
from wolfcast_worker.networks.trainee import Descent

_RATES = ("learning_rate", "momentum", "weight_decay", "noise", "dropout")


@dataclass(frozen=True)
class Design:
    nodes: tuple[int, ...]
    learning_rate: float
    momentum: float
    weight_decay: float
    noise: float
    dropout: float

    def sizes(self, inputs: int) -> tuple[int, ...]:
        return (inputs, *self.nodes, 1)

    def weights(self, inputs: int) -> int:
        return sum((below + 1) * units for below, units in pairwise(self.sizes(inputs)))

    def descent(self, settings: NetworkSettings) -> Descent:
        rates = {name: getattr(self, name) for name in _RATES}
        rates["dropout"] = min(self.dropout, 0.99)
        return Descent(**rates, max_gradient=settings.max_gradient, averaging=settings.averaging)

    def describe(self) -> dict[str, Any]:
        return asdict(self) | {"layers": len(self.nodes), "nodes": list(self.nodes)}


class Space:
    """One axis for each setting that is given as a range, and for nodes one per layer."""

    def __init__(self, settings: NetworkSettings) -> None:
        self.bounds: dict[str, tuple[float, float]] = {
            "layers": settings.layers,
            **{f"nodes_{layer + 1}": settings.nodes for layer in range(settings.layers[1])},
            **{name: getattr(settings, name) for name in _RATES},
        }
        self.axes = [name for name, (low, high) in self.bounds.items() if low < high]

    def values(self, position: Sequence[float]) -> dict[str, float]:
        """Ranges that exclude 0 are log-scaled, but for layers and momentum.

        Values are rounded to three figures, so that near repeats need no new training.
        """
        places = dict(zip(self.axes, position, strict=False))
        values = {name: low for name, (low, _) in self.bounds.items()}
        for name, place in places.items():
            low, high = self.bounds[name]
            if name == "layers":
                value = min(high, int(low + place * (high - low + 1)))
            elif low > 0 and name != "momentum":
                value = low * (high / low) ** place
            else:
                value = low + place * (high - low)
            values[name] = float(f"{value:.3g}") if name in _RATES else round(value)
        return values

    def design(self, position: Sequence[float]) -> Design:
        values = self.values(position)
        nodes = (int(values[f"nodes_{layer + 1}"]) for layer in range(int(values["layers"])))
        return Design(tuple(nodes), *(values[name] for name in _RATES))


def updates(settings: NetworkSettings, rows: int) -> int:
    """The batches in a whole fine-tuning. Few rows get up to five times the epochs."""
    wanted = settings.epochs * -(-rows // LANES)
    return min(max(wanted, min(settings.min_updates, 5 * wanted)), settings.max_updates)
