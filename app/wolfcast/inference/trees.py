"""Boosted trees, kept as LightGBM's own text."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wolfcast.inference.panel import Doubles, Floats

if TYPE_CHECKING:
    from lightgbm import Booster


@dataclass(frozen=True)
class Trees:
    text: str

    @cached_property
    def _booster(self) -> "Booster":
        # LightGBM takes a second to import, which only a model with trees should cost.
        from lightgbm import Booster

        return Booster(model_str=self.text)

    def predict(self, x: Floats) -> Doubles:
        """Trees read the features unscaled, and have their own way with a missing one."""
        return np.asarray(self._booster.predict(x, num_threads=1), np.float64)
