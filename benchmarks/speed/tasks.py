"""The rows that Wolfcast and a peer both learn from."""

from datetime import date

import numpy as np

from benchmarks.speed.bench import Bench
from wolfcast.inference.panel import Floats, Indices
from wolfcast.variables import Pollutant
from wolfcast_worker.fitting.fit import Rows
from wolfcast_worker.fitting.scalers import fit_inputs, fit_target
from wolfcast_worker.training.examples import satellite_rows

_BEIJING_TRAINS_UNTIL = date(2016, 2, 29)


def beijing(bench: Bench, pollutant: Pollutant, preset: str, network: str) -> tuple[Rows, Indices]:
    """PM from AOD and weather, and each row's day, counted from the first day of the test year."""
    with bench.deployment("beijing") as site:
        panel = site.panel()
    seen = satellite_rows(panel, pollutant, preset, network)
    return Rows(seen.rows.x, seen.rows.y), seen.day - panel.index(_BEIJING_TRAINS_UNTIL) - 1


def draw(among: Indices, count: int) -> Indices:
    return np.random.default_rng(0).choice(among, count, replace=False)


class Scaled:
    """Rows as Wolfcast's networks read them, so that a peer has the same inputs and target."""

    def __init__(self, rows: Rows, known: Indices, preset: str) -> None:
        sample = rows.sample(known, len(known), 0)
        self.target = fit_target(sample, preset == "default")
        self.x: Floats = fit_inputs(sample, preset == "default").apply(rows.x).astype(np.float32)
        level = self.target.level(rows.y.astype(np.float64))
        self.y: Floats = ((level - self.target.centre) / self.target.scale).astype(np.float32)

    def concentrations(self, outputs: list[float]) -> Floats:
        level = self.target.centre + self.target.scale * np.array(outputs)
        return np.maximum(self.target.concentration(level), 0).astype(np.float32)
