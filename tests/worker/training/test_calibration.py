import numpy as np
import pytest

from wolfcast.inference.spread import with_size
from wolfcast_worker.training.calibration import calibrate


def draw(seed, count=20_000):
    random = np.random.default_rng(seed)
    value = random.uniform(10, 200, count).astype(np.float32)
    doubt = random.normal(0, 0.5, count).astype(np.float32)
    observed = value * np.exp(0.15 * np.exp(doubt) * random.normal(size=count))
    return with_size({"pm25:doubt": doubt}, value), value, observed.astype(np.float32)


def test_intervals_and_chances_hold_on_fresh_days_of_every_sort():
    spread = calibrate(*draw(0), day=np.arange(20_000))
    columns, value, observed = draw(1)
    scale = spread.scale(columns)
    low, high = spread.interval(value, scale)
    covered = (low <= observed) & (observed <= high)
    for group in (value < 50, value > 150, columns["pm25:doubt"] > 0.5):
        assert covered[group].mean() == pytest.approx(0.9, abs=0.02)
    assert (high - low)[value > 150].mean() > 3 * (high - low)[value < 50].mean()
    chance = spread.exceedance(value, scale, 100)
    toss_up = (chance > 0.1) & (chance < 0.4)
    assert (observed > 100)[toss_up].mean() == pytest.approx(chance[toss_up].mean(), abs=0.03)
