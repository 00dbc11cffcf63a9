"""Windows over the last axis that end on each day, so that none reads the future."""

import numpy as np

from wolfcast.inference.panel import Floats, Indices, Mask


def shift(series: Floats, days: int, fill: float = np.nan) -> Floats:
    """The series as it stood `days` earlier."""
    shifted = np.full_like(series, fill)
    shifted[..., days:] = series[..., : max(series.shape[-1] - days, 0)]
    return shifted


def trailing_sum(series: Floats, days: int) -> Floats:
    """Sums over a power of two of days.

    Doubling adds the same numbers in the same order wherever the series starts, which a
    cumulative sum does not; so a prediction is the same from any panel that covers it.
    """
    total, span = series, 1
    while span < days:
        doubled = total.copy()
        doubled[..., span:] += total[..., :-span]
        total, span = doubled, 2 * span
    return total


def trailing_mean(series: Floats, days: int, prior: float = 0) -> Floats:
    """The mean of what is there in a power of two of days, shrunk by `prior` days of zeros."""
    present = ~np.isnan(series)
    count = trailing_sum(present.astype(np.float32), days) + np.float32(prior)
    total = trailing_sum(np.where(present, series, np.float32(0)), days)
    count[count == 0] = np.nan
    total /= count
    return total


def stacked_mean(days: Floats) -> Floats:
    """`trailing_mean`, to the bit, of windows that are already gathered along the first axis."""
    present = ~np.isnan(days)
    total = np.where(present, days, np.float32(0))
    while len(total) > 1:
        total = total[::2] + total[1::2]
    count = present.sum(axis=0, dtype=np.float32)
    mean: Floats = total[0] / np.where(count > 0, count, np.float32(np.nan))
    return mean


def days_since(present: Mask, limit: int) -> Indices:
    """How long ago the last present day was: 0 on such a day, and `limit` at most."""
    days = np.arange(present.shape[-1])
    latest = np.maximum.accumulate(np.where(present, days, -limit), axis=-1)
    age: Indices = np.minimum(days - latest, limit)
    return age


def either(first: Floats, *others: Floats | float) -> Floats:
    """The first of the values that is not missing."""
    for other in others:
        first = np.where(np.isnan(first), other, first).astype(np.float32, copy=False)
    return first
