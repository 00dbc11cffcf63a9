"""Scalings fitted to the training rows alone."""

import numpy as np

from wolfcast.inference.scaling import InputScaling, TargetScaling
from wolfcast_worker.fitting.rows import Rows

# In deviations from the mean: where a standardised input bends, and where it is clipped. A bend
# tames the few wild days and still lets a dirtier season than any seen raise the answer.
_KNEE, _REACH = 1.5, 8.0
_SAMPLE = 50_000


def fit_inputs(rows: Rows, standard: bool) -> InputScaling:
    """Standardisation, or the papers' min-max. A feature that never varies becomes 0 for good."""
    x = rows.x[:_SAMPLE] if standard else rows.x
    known = np.isfinite(x)
    count = np.maximum(known.sum(axis=0), 1)
    mean = np.where(known, x, 0).sum(axis=0, dtype=np.float64) / count
    filled = np.where(known, x, mean)
    low, high = filled.min(axis=0), filled.max(axis=0)
    varies = high > low
    if standard:
        centre, width = mean, np.sqrt(np.square(filled - mean).sum(axis=0) / count)
        low, high = mean - _REACH * width, mean + _REACH * width
    else:
        centre, width = low, high - low
        low, high = low - width, high + width
    factor = np.divide(1, width, out=np.zeros_like(width), where=varies)

    # Features that go missing together share one flag.
    patterns: dict[bytes, int] = {}
    for feature in np.flatnonzero(known.any(axis=0) & (known.mean(axis=0) < 0.99)):
        patterns.setdefault(known[:, feature].tobytes(), int(feature))
    flagged = np.array([*patterns.values()], np.int64)
    knee = np.full_like(mean, _KNEE if standard else 0)
    return InputScaling(low, high, mean, centre, factor, knee, flagged)


def fit_target(rows: Rows, standard: bool) -> TargetScaling:
    """A standardised signed root, or the papers' min-max, of the departure from any anchor."""
    usual = None if rows.anchor is None else float(rows.y.mean())
    plain = TargetScaling(standard, 0.0, 1.0, usual)
    departure = plain.level(np.asarray(rows.y, np.float64)) - plain.offset(len(rows.y), rows.anchor)
    centre = departure.mean() if standard else departure.min()
    scale = departure.std() if standard else np.ptp(departure)
    # A floor, so that a constant target is answered with that constant.
    return TargetScaling(plain.root, float(centre), max(float(scale), 1e-6), usual)
