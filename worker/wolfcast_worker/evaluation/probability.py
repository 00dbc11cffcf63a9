"""Scores of intervals and of exceedance chances."""

from typing import Any

import numpy as np

from wolfcast.inference.panel import Doubles, Floats, Mask
from wolfcast.inference.scores import rounded
from wolfcast.inference.spread import LEVEL


def interval_scores(
    observed: Floats, value: Doubles, low: Doubles, high: Doubles
) -> dict[str, Any]:
    """Coverage, also on the tenth of days predicted highest, and Winkler's interval score."""
    covered = (low <= observed) & (observed <= high)
    missed = np.maximum(low - observed, 0) + np.maximum(observed - high, 0)
    return {
        "level": LEVEL,
        "coverage": rounded(covered.mean()),
        "coverage_highest_tenth": rounded(covered[value >= np.quantile(value, 0.9)].mean()),
        "mean_width": rounded((high - low).mean()),
        "interval_score": rounded((high - low + 2 / (1 - LEVEL) * missed).mean()),
    }


def exceedance_scores(
    exceeded: Mask, chance: Doubles, climatology: Doubles, naive: Doubles
) -> dict[str, Any]:
    """Brier scores of the three chances; a chance of a half or more counts as an alarm."""
    alarm = chance >= 0.5
    hits, misses = (alarm & exceeded).sum(), (~alarm & exceeded).sum()
    false = (alarm & ~exceeded).sum()
    with np.errstate(invalid="ignore"):
        figures = {
            "brier": np.mean((chance - exceeded) ** 2),
            "climatology_brier": np.mean((climatology - exceeded) ** 2),
            "naive_brier": np.mean((naive - exceeded) ** 2),
            "pod": hits / (hits + misses),
            "far": false / (hits + false),
            "csi": hits / (hits + misses + false),
        }
    return {"exceedances": int(hits + misses)} | {k: rounded(v) for k, v in figures.items()}
