"""The PM10 paper's preparation of inputs: splines across short gaps, then a Savitzky-Golay filter.

The paper's forms are centred, so they read the future. Here each day is prepared as it could have
been on that day. The paper gives no lengths; those below are ours.
"""

from functools import cache

import numpy as np

from wolfcast.inference.panel import Doubles, Floats, Indices

LONGEST_GAP = 3
FILTER_DAYS = 5
FILTER_DEGREE = 2
# A day's value reads this many days, itself included.
WINDOW = FILTER_DAYS + LONGEST_GAP + 2


def prepare(values: Floats) -> Floats:
    """Fill and smooth [station, day] values, each day from itself and the days before it.

    A gap that has closed is bridged by a natural cubic spline. One still open holds its last
    reading, as a spline would shoot off. Next to a longer gap a reading is left unsmoothed, and
    within one the value stays NaN. No result leaves the range of the readings behind it, so
    rain cannot turn negative.
    """
    days = values.shape[1]
    padded = np.pad(values, ((0, 0), (WINDOW - 1, 0)), constant_values=np.nan)
    known, readings = np.isfinite(padded), np.nan_to_num(padded)
    windows = [np.s_[:, day : day + days] for day in range(WINDOW)]
    # Both steps are linear, so a day's result is a weighted sum that depends on its gaps alone.
    patterns = np.zeros(values.shape, np.int64)
    for day, window in enumerate(windows):
        patterns += known[window] * (1 << day)
    weights = np.zeros((WINDOW, 1 << WINDOW))
    for pattern in np.flatnonzero(np.bincount(patterns.ravel())).tolist():
        weights[:, pattern] = _weights(pattern)
    total, low, high = np.zeros(values.shape), values, values
    for day, window in enumerate(windows):
        total += weights[day].take(patterns) * readings[window]
        low, high = np.fmin(low, padded[window]), np.fmax(high, padded[window])
    return total.clip(low, high).astype(np.float32)


@cache
def _weights(pattern: int) -> Doubles:
    """Each day's share in the last day's result, given a bit for each day that has a reading."""
    known = np.flatnonzero(pattern >> np.arange(WINDOW) & 1)
    if not known.size or WINDOW - 1 - known[-1] > LONGEST_GAP:
        return np.full(WINDOW, np.nan)
    knots = np.split(known, np.flatnonzero(np.diff(known) > LONGEST_GAP + 1) + 1)[-1]
    filtered = np.arange(WINDOW - FILTER_DAYS, WINDOW)
    weights = np.zeros(WINDOW)
    if knots[0] > filtered[0]:
        weights[knots[-1]] = 1
        return weights
    # The filter's value is that of the least-squares polynomial, here at its last day.
    smoothing = np.linalg.pinv(np.vander(filtered - filtered[-1], FILTER_DEGREE + 1))[-1]
    weights[knots] = smoothing @ _spline(knots, filtered.clip(max=knots[-1]))
    return weights


def _spline(knots: Indices, days: Indices) -> Doubles:
    """[day, knot]: the natural cubic spline as weights on its knots, from its |x|³ basis.

    SciPy has this, but importing it would slow the start of the API.
    """

    def basis(at: Indices) -> Doubles:
        return np.column_stack([np.abs(at[:, None] - knots) ** 3, np.ones(at.size), at])

    at_knots = basis(knots)
    # The last two rows keep the curve straight beyond its end knots.
    system = np.vstack([at_knots, np.pad(at_knots[:, -2:].T, ((0, 0), (0, 2)))])
    weights: Doubles = basis(days) @ np.linalg.solve(system, np.eye(knots.size + 2, knots.size))
    return weights
