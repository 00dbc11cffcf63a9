import numpy as np
import pytest

from wolfcast.inference.scores import scores


def test_worked_values():
    found = scores([10, 20, 30, 40, np.nan], [12, 18, 33, 85, 5], naive=[20, 10, 20, np.nan, 1])
    assert found == pytest.approx(
        {
            "n": 4,
            "rmse": 510.5**0.5,
            "mae": 13,
            "mse": 510.5,
            "bias": 12,
            "r": 1170 / (500 * 3306) ** 0.5,
            "r2": 1 - 2042 / 500,
            "r_squared": 1170**2 / (500 * 3306),
            "slope": 1170 / 3306,
            "intercept": 25 - 37 * 1170 / 3306,
            "nmb": 0.48,
            "nme": 0.52,
            "fac2": 0.75,
            "naive_rmse": 10,
            "skill": 1 - (17 / 3) ** 0.5 / 10,
        },
        abs=1e-4,
    )


def test_a_score_that_is_not_defined_is_none():
    assert scores([5, 5], [4, 6])["r2"] is None
    assert scores([np.nan], [1]) == {"n": 0}
