"""From features and concentrations to the numbers that a learner sees, and back."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from wolfcast.inference.panel import Doubles, Floats, Indices

_Array = TypeVar("_Array", Floats, Doubles)


def signed_root(values: _Array) -> _Array:
    """Readings can be slightly negative, so the root keeps the sign."""
    roots: _Array = np.copysign(np.sqrt(np.abs(values)), values)
    return roots


@dataclass(frozen=True)
class InputScaling:
    """Per feature: clip to low..high, fill a missing value, then (value − centre) × factor."""

    low: Doubles
    high: Doubles
    fill: Doubles
    centre: Doubles
    factor: Doubles
    # Beyond this size a scaled value grows only as its logarithm. All 0 for no such bend.
    knee: Doubles
    # The features that get a further input, which is 1 where they are missing.
    flagged: Indices

    def apply(self, x: Floats) -> Doubles:
        missing = ~np.isfinite(x)
        values = np.where(missing, self.fill, np.minimum(np.maximum(x, self.low), self.high))
        values = (values - self.centre) * self.factor
        if self.knee.all():
            values = self.knee * np.arcsinh(values / self.knee)
        return np.concatenate([values, missing[:, self.flagged]], axis=1)


@dataclass(frozen=True)
class TargetScaling:
    """A learner's output stands for the level `offset + scale × output`.

    A level is a concentration, or its signed root.
    """

    root: bool
    centre: float
    scale: float
    # What stands in for a missing anchor, in µg/m³. None if the fit had no anchors.
    usual_anchor: float | None

    def level(self, concentration: Doubles) -> Doubles:
        return signed_root(concentration) if self.root else concentration

    def concentration(self, level: Doubles) -> Doubles:
        return level * np.abs(level) if self.root else level

    def offset(self, rows: int, anchor: Floats | Doubles | None) -> Doubles:
        if self.usual_anchor is None:
            return np.full(rows, self.centre)
        given = np.full(rows, np.nan) if anchor is None else anchor.astype(np.float64)
        return self.centre + self.level(np.where(np.isfinite(given), given, self.usual_anchor))
