import numpy as np
import pytest

from wolfcast_worker.comparison.splits import make_fold

STATION, DAY = np.nonzero(
    (np.random.default_rng(0).random((6, 200)) < 0.7) | (np.arange(6) == 5)[:, None]
)


def folds(split, count=4, seed=0):
    return [make_fold(split, fold, count, STATION, DAY, seed) for fold in range(count)]


@pytest.mark.parametrize(
    "split",
    ["later-days", "rolling-origin", "stations", "random-days", "random-folds", "random-samples"],
)
def test_no_row_serves_twice(split):
    for fold in folds(split):
        rows = np.concatenate(fold)
        assert all(part.size for part in fold)
        assert np.unique(rows).size == rows.size


@pytest.mark.parametrize("split", ["later-days", "rolling-origin"])
def test_time_runs_forward(split):
    for train, validation, test in folds(split):
        assert DAY[train].max() < DAY[validation].min()
        assert DAY[validation].max() < DAY[test].min()


def test_later_days_are_the_last_fifth_and_rolling_origins_cover_the_second_half():
    assert np.array_equal(folds("later-days", 1)[0].test, np.flatnonzero(DAY >= 160))
    tested = np.concatenate([fold.test for fold in folds("rolling-origin")])
    assert np.array_equal(np.sort(tested), np.flatnonzero(DAY >= 100))


@pytest.mark.parametrize(
    ("split", "group"),
    [("stations", STATION), ("random-days", DAY), ("random-folds", np.arange(DAY.size))],
)
def test_groups_stay_whole_and_each_is_tested_once(split, group):
    for fold in folds(split):
        assert sum(np.unique(group[rows]).size for rows in fold) == np.unique(group).size
    tested = np.concatenate([fold.test for fold in folds(split)])
    assert np.array_equal(np.sort(tested), np.arange(DAY.size))


def test_each_draw_of_thirty_samples_is_new():
    first, second = folds("random-samples", 2)
    assert first.test.size == second.test.size == 30
    assert first.known.size == DAY.size - 30
    assert not np.array_equal(first.test, second.test)


def test_in_sample_tests_what_it_fitted():
    (fold,) = folds("in-sample", 1)
    assert np.array_equal(fold.known, fold.test)


def test_one_training_station_validates_on_its_last_days():
    station, day = STATION[STATION < 2], DAY[STATION < 2]
    train, validation, test = make_fold("stations", 0, 2, station, day, 0)
    assert set(station[train]) == set(station[validation]) != set(station[test])
    assert day[train].max() < day[validation].min()


def test_the_seed_draws_the_folds():
    assert np.array_equal(folds("random-days")[0].test, folds("random-days")[0].test)
    assert not np.array_equal(folds("random-days")[0].test, folds("random-days", seed=1)[0].test)
