"""A station's PM from its neighbours', weighted by how they have tracked it before.

With d_j the station's root PM less neighbour j's, each neighbour offers its own value plus the
mean of d_j. The weights sum to one and give the least variance under the covariance of the d_j.
Both moments come from the days before, so they follow the season, serve a station that training
never saw, and are as out of sample in training as in use.
"""

from typing import NamedTuple

import numpy as np

from wolfcast.inference.features.series import measured
from wolfcast.inference.geography import Neighbours, inverse_square, weighted_mean
from wolfcast.inference.panel import Floats, Indices
from wolfcast.inference.scene import Cells, Scene, derived, read
from wolfcast.inference.windows import trailing_mean, trailing_sum

_PARTNERS = 16
# Moments are summed in bins of days fixed to the calendar, which spares most of the work.
_BIN_DAYS = 8
_LONG_BINS, _SHORT_BINS = 32, 8
_PRIOR_DAYS = 4.0
_RIDGE = 0.05
_CHUNK = 20_000


class Kriged(NamedTuple):
    """Per cell, in root PM. All are NaN, or zero weights, where no partner reports."""

    value: Floats
    doubt: Floats
    weights: Floats
    offsets: Floats
    offers: Floats


def partners(scene: Scene) -> Neighbours:
    return scene.neighbours.first(_PARTNERS)


@derived
def differences(scene: Scene, pollutant: str) -> Floats:
    """The station's root PM less each partner's, as [station, partner, day]."""
    own, near = measured(scene, pollutant, 24), partners(scene)
    gaps: Floats = own[:, None] - own[near.station]
    gaps[np.isinf(near.km)] = np.nan
    return gaps


@derived
def recent_differences(scene: Scene, pollutant: str, days: int, ahead: bool) -> Floats:
    """Their mean over the days that end, or begin, on each day, as [station, day, partner]."""
    step = -1 if ahead else 1
    mean = trailing_mean(differences(scene, pollutant)[..., ::step], days)[..., ::step]
    return mean.transpose(0, 2, 1)


def _bin_of(scene: Scene, day: Indices | int) -> Indices:
    return (np.asarray(day) + scene.panel.start.toordinal() % _BIN_DAYS) // _BIN_DAYS


def _binned(scene: Scene, series: Floats) -> Floats:
    """[station, partner, day] as [station, bin, partner, day in bin], padded with zeros."""
    before = scene.panel.start.toordinal() % _BIN_DAYS
    after = -(before + series.shape[-1]) % _BIN_DAYS
    padded = np.pad(series, ((0, 0), (0, 0), (before, after)))
    return padded.reshape(*series.shape[:2], -1, _BIN_DAYS).transpose(0, 2, 1, 3)


def _remembered(sums: Floats) -> Floats:
    """Add up the bins on axis 1, the latest counting twice."""
    last = np.moveaxis(sums, 1, -1)
    both = trailing_sum(last, _LONG_BINS) + trailing_sum(last, _SHORT_BINS)
    return np.moveaxis(both, -1, 1)


@derived
def _moments(scene: Scene, pollutant: str) -> tuple[Floats, Floats, Floats]:
    """Counts, means and covariances of the differences, by [station, bin] up to its end."""
    gaps = differences(scene, pollutant)
    present = _binned(scene, (~np.isnan(gaps)).astype(np.float32))
    values = _binned(scene, np.nan_to_num(gaps))
    count = _remembered(present.sum(-1))
    mean = _remembered(values.sum(-1)) / (count + 1)
    products = _remembered(values @ values.swapaxes(-1, -2))
    together = _remembered(present @ present.swapaxes(-1, -2))
    covariance = (products - together * mean[..., None] * mean[..., None, :]) / (together + 1e-3)
    trust = together / (together + _PRIOR_DAYS)
    # Little-known pairs lean on a walk in space, scaled to what is known of the station.
    near = partners(scene)
    own = _variogram(np.minimum(near.km, 1e4))
    mutual = _variogram(scene.km[near.station[:, :, None], near.station[:, None, :]])
    mutual[:, np.arange(mutual.shape[1]), np.arange(mutual.shape[1])] = 0
    walk = (own[:, :, None] + own[:, None, :] - mutual) / 2
    variance = np.diagonal(covariance, axis1=-2, axis2=-1)
    scale = ((variance * count).sum(-1) + 0.1) / ((own[:, None] * count).sum(-1) + 1)
    prior = scale[..., None, None] * walk[:, None]
    return count, mean, (trust * covariance + (1 - trust) * prior).astype(np.float32)


def _variogram(km: np.ndarray) -> Floats:
    shape: Floats = np.sqrt(1 + km / 10).astype(np.float32)
    return shape


def krige(scene: Scene, cells: Cells, pollutant: str, blind: Indices | int = 0) -> Kriged:
    """Estimate cells at stations, reading none of their own PM from `blind` days before on."""
    count, mean, covariance = _moments(scene, pollutant)
    near = partners(scene)
    known = _bin_of(scene, cells.day - blind) - 1
    theirs = read(measured(scene, pollutant, 24), near.station[cells.place], cells.day[:, None])
    usable = ~np.isnan(theirs) & (read(count, cells.place, known) >= 3)
    offsets = read(mean, cells.place, known)
    weights = np.zeros_like(theirs)
    doubt = np.full(len(cells), np.nan, np.float32)
    solvable = np.flatnonzero(usable.any(axis=1))
    for chunk in np.array_split(solvable, len(solvable) // _CHUNK + 1):
        matrices = covariance[cells.place[chunk], known[chunk]]
        weights[chunk], doubt[chunk] = _least_variance(matrices, usable[chunk])
    offers = np.where(usable, theirs + offsets, np.float32(np.nan))
    value = (weights * np.nan_to_num(offers)).sum(axis=1) + 0 * doubt
    return Kriged(value, doubt, weights, offsets, offers)


def _least_variance(covariance: Floats, usable: np.ndarray) -> tuple[Floats, Floats]:
    """Weights that sum to one over the usable partners, and the log of their error's spread."""
    rank = np.arange(usable.shape[1])
    variance = np.maximum(covariance[:, rank, rank], 1e-4)
    matrix = np.where(usable[:, :, None] & usable[:, None, :], covariance, 0).astype(np.float64)
    matrix[:, rank, rank] = np.where(usable, variance * (1 + _RIDGE), 1)
    solved = np.linalg.solve(matrix, usable[..., None].astype(np.float64))[..., 0]
    total = solved.sum(axis=1, keepdims=True)
    # Covariances from different days need not fit together; then trust the variances alone.
    sound = (total > 0) & (np.abs(solved).sum(axis=1, keepdims=True) < 3 * total)
    solved = np.where(sound, solved, usable / variance**2)
    weights = solved / solved.sum(axis=1, keepdims=True)
    spread = (np.abs(weights) * variance).sum(axis=1)
    return weights.astype(np.float32), (np.log(spread) / 2).astype(np.float32)


def inverse_distance(scene: Scene, cells: Cells, pollutant: str) -> Floats:
    """Root PM at the other stations, weighted by distance alone."""
    near = scene.neighbours
    theirs = read(measured(scene, pollutant, 24), near.station[cells.place], cells.day[:, None])
    return weighted_mean(theirs, inverse_square(near.km)[cells.place], axis=1)
