import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from wolfcast_worker.estimators import BGWODNNRegressor, MGWODBNRegressor

SMALL = {"members": 1, "layers": 1, "nodes": [8, 16], "min_updates": 400, "noise": 0}
both = pytest.mark.parametrize("kind", [MGWODBNRegressor, BGWODNNRegressor])


@both
def test_passes_scikit_learns_checks(kind):
    check_estimator(kind(population=3, iterations=2, parameters=SMALL), on_skip=None)


@both
def test_learns_a_curve_below_zero_from_inputs_with_gaps(kind):
    random = np.random.default_rng(0)
    x = random.normal(size=(700, 3))
    y = 10 * np.abs(x[:, 0]) + 3 * x[:, 1] - 40
    line = LinearRegression().fit(x[:500], y[:500]).score(x[500:], y[500:])
    x[random.random(700) < 0.3, 2] = np.nan
    model = kind(population=3, iterations=2, parameters={"members": 2}).fit(x[:500], y[:500])
    assert model.score(x[500:], y[500:]) > 0.8 > line
    assert len(model.search_["curve"]) == 2


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match="theta"):
        MGWODBNRegressor(parameters={"theta": 20}).fit(np.eye(5), np.arange(5))
