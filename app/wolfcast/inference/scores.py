"""Scores of modelled values against observed ones, in µg/m³ where they have a unit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def rounded(value: Any) -> float | None:
    """A score for JSON: None where it is not defined."""
    return round(float(value), 4) if np.isfinite(value) else None


def rmse(observed: ArrayLike, modelled: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.subtract(modelled, observed, dtype=np.float64) ** 2)))


def scores(
    observed: ArrayLike, modelled: ArrayLike, naive: ArrayLike | None = None
) -> dict[str, Any]:
    """Score the pairs that have both values. Skill counts those that have a naive answer too.

    `r2` is 1 − SSE/SST and `r_squared` the square of Pearson's r. The fitted line is
    observed = slope × modelled + intercept.
    """
    o, m = np.asarray(observed, np.float64), np.asarray(modelled, np.float64)
    paired = np.isfinite(o + m)
    if not paired.any():
        return {"n": 0}
    o, m = o[paired], m[paired]
    error = m - o
    covariance = np.mean((o - o.mean()) * (m - m.mean()))
    with np.errstate(divide="ignore", invalid="ignore"):
        r = covariance / (o.std() * m.std())
        slope = covariance / m.var()
        figures = {
            "rmse": rmse(o, m),
            "mae": np.abs(error).mean(),
            "mse": np.mean(error**2),
            "bias": error.mean(),
            "r": r,
            "r2": 1 - np.mean(error**2) / o.var(),
            "r_squared": r**2,
            "slope": slope,
            "intercept": o.mean() - slope * m.mean(),
            "nmb": error.sum() / o.sum(),
            "nme": np.abs(error).sum() / o.sum(),
            "fac2": np.mean((m >= 0.5 * o) & (m <= 2 * o)),
        }
        if naive is not None:
            plain = np.asarray(naive, np.float64)[paired]
            if (has := np.isfinite(plain)).any():
                figures["naive_rmse"] = rmse(o[has], plain[has])
                figures["skill"] = 1 - np.divide(rmse(o[has], m[has]), figures["naive_rmse"])
    return {"n": len(o)} | {name: rounded(value) for name, value in figures.items()}
