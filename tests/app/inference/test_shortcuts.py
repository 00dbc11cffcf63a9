"""Each quick path gives the bits of the plain one."""

import numpy as np
import pytest

from wolfcast.inference.geography import NEIGHBOURS, distances_km, least_distances_km, nearest
from wolfcast.inference.panel import Places
from wolfcast.inference.windows import stacked_mean, trailing_mean


def with_gaps(values, share):
    return np.where(np.random.default_rng(1).random(values.shape) < share, np.nan, values)


@pytest.mark.parametrize("days", [1, 4, 16])
def test_a_gathered_window_has_the_trailing_mean(days):
    series = with_gaps(np.random.default_rng(0).normal(size=(200, 40)), 0.6).astype(np.float32)
    latest_first = series[:, ::-1].T[:days]
    np.testing.assert_array_equal(stacked_mean(latest_first), trailing_mean(series, days)[:, -1])


def test_equally_near_stations_keep_their_order():
    km = with_gaps(np.random.default_rng(0).integers(0, 9, (50, 100)) / 4, 0.75)
    expected = np.argsort(km, axis=1, kind="stable")[:, :NEIGHBOURS]
    np.testing.assert_array_equal(nearest(km).station, expected)


def test_the_least_distance_passes_over_places_with_no_coordinates():
    latitude, longitude = np.random.default_rng(0).uniform(-80, 80, (2, 60))
    places = Places(("",) * 60, with_gaps(latitude, 0.2), longitude, np.zeros(60))
    a, b = places.among(np.arange(60) < 30), places.among(np.arange(60) >= 30)
    np.testing.assert_array_equal(least_distances_km(a, b), np.fmin.reduce(distances_km(a, b), 1))
