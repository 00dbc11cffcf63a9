"""Population searches behind one ask/tell interface. They know nothing of networks."""

from collections.abc import Mapping

from wolfcast_worker.optimizers.base import Optimizer
from wolfcast_worker.optimizers.bbo import Biogeography
from wolfcast_worker.optimizers.bgwo import BinaryGreyWolves
from wolfcast_worker.optimizers.capsa import Capuchins
from wolfcast_worker.optimizers.de import DifferentialEvolution
from wolfcast_worker.optimizers.ga import GeneticAlgorithm
from wolfcast_worker.optimizers.gwo import GreyWolves
from wolfcast_worker.optimizers.mgwo import ModifiedGreyWolves
from wolfcast_worker.optimizers.pso import ParticleSwarm
from wolfcast_worker.optimizers.random_search import RandomSearch

__all__ = ["OPTIMIZERS", "Optimizer", "create"]

OPTIMIZERS: dict[str, type[Optimizer]] = {
    "mgwo": ModifiedGreyWolves,
    "gwo": GreyWolves,
    "bgwo": BinaryGreyWolves,
    "pso": ParticleSwarm,
    "de": DifferentialEvolution,
    "ga": GeneticAlgorithm,
    "bbo": Biogeography,
    "capsa": Capuchins,
    "random": RandomSearch,
}


def create(
    name: str,
    dimensions: int,
    population: int,
    iterations: int,
    seed: int,
    settings: Mapping[str, float] | None = None,
) -> Optimizer:
    """A fresh search of `population` × `iterations` scores. `settings` override its defaults."""
    return OPTIMIZERS[name](dimensions, population, iterations, seed, settings or {})
