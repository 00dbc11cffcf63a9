import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.signal import savgol_filter

from wolfcast.inference.preparation import WINDOW, prepare

NAN = np.nan


def last(*readings):
    return prepare(np.array([readings], np.float32))[0, -1]


@pytest.fixture
def gappy():
    random = np.random.default_rng(0)
    values = random.gamma(1, 5, (20, 200)).astype(np.float32)
    return np.where(random.random(values.shape) < 0.4, np.float32(NAN), values)


@pytest.mark.parametrize("missing", [[], [8], [5, 6, 7], [3, 4, 5, 8]])
def test_equals_scipys_spline_and_filter_on_the_days_so_far(missing):
    readings = np.array([3.0, 20, 1, 9, 4, 12, 6, 15, 2, 8])
    known = np.delete(np.arange(10), missing)
    filled = CubicSpline(known, readings[known], bc_type="natural")(np.arange(10))
    readings[missing] = NAN
    assert last(*readings) == pytest.approx(savgol_filter(filled, 5, 2)[-1], rel=1e-5)


def test_an_open_gap_holds_the_last_reading_for_three_days():
    assert last(5, 9, 2, 7, 4, NAN) == pytest.approx(savgol_filter([9, 2, 7, 4, 4], 5, 2)[-1])
    assert last(4, NAN, NAN, NAN) == 4
    assert np.isnan(last(4, NAN, NAN, NAN, NAN))


def test_a_reading_after_a_long_gap_stands_alone():
    assert last(50, 60, 70, 80, NAN, NAN, NAN, NAN, 2, 7) == 7


def test_later_days_change_nothing(gappy):
    np.testing.assert_array_equal(prepare(gappy[:, :90]), prepare(gappy)[:, :90])


def test_the_start_of_the_window_changes_nothing(gappy):
    np.testing.assert_array_equal(
        prepare(gappy[3:, 50:])[:, WINDOW - 1 :], prepare(gappy)[3:, 50 + WINDOW - 1 :]
    )


def test_readings_are_never_lost_or_made_negative(gappy):
    prepared = prepare(gappy)
    assert np.isfinite(prepared[np.isfinite(gappy)]).all()
    assert np.nanmin(prepared) >= 0
