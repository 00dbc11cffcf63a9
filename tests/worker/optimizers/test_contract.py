"""What every optimizer promises."""

import numpy as np
import pytest
import safetensors.numpy

from wolfcast_worker.optimizers import OPTIMIZERS, create

every = pytest.mark.parametrize("name", OPTIMIZERS)
# Away from the centre and from zero, toward which several of these searches lean.
SHIFT = np.array([0.83, 0.21, 0.67, 0.34, 0.9, 0.12, 0.72, 0.28])


def sphere(x):
    return (x**2).sum(axis=1)


def rastrigin(x):
    return ((10 * x) ** 2 + 10 - 10 * np.cos(20 * np.pi * x)).sum(axis=1)


def ridge(x):
    return (x.cumsum(axis=1) ** 2).sum(axis=1)


def search(name, seed=0, population=12, iterations=10):
    dimensions = SHIFT.size * (6 if OPTIMIZERS[name].binary else 1)
    return create(name, dimensions, population, iterations, seed)


def score(optimizer, function=sphere):
    positions = optimizer.ask()
    if optimizer.binary:
        positions = positions.reshape(len(positions), -1, 6) @ 2 ** np.arange(6) / 63
    return function(positions - SHIFT)


def run(optimizer, function=sphere):
    asked = []
    while not optimizer.done:
        asked.append(optimizer.ask())
        optimizer.tell(score(optimizer, function))
    return np.array(asked)


@every
@pytest.mark.parametrize("population", [2, 3, 12])
def test_spends_its_budget_inside_the_bounds(name, population):
    optimizer = search(name, population=population)
    asked = run(optimizer)
    assert asked.shape == (10, population, optimizer.dimensions)
    assert asked.dtype == (np.uint8 if optimizer.binary else np.float32)
    assert asked.min() >= 0 and asked.max() <= 1


@every
def test_keeps_the_best_and_leaves_given_arrays_alone(name):
    optimizer, seen = search(name), []
    while not optimizer.done:
        positions, fitness = optimizer.ask(), score(optimizer)
        seen.append((positions, positions.copy(), fitness))
        optimizer.tell(fitness)
    given, copies, fitness = map(np.concatenate, zip(*seen, strict=True))
    assert np.array_equal(given, copies)
    assert optimizer.best_fitness == fitness.min()
    assert np.array_equal(optimizer.best_position, given[fitness.argmin()])


@every
def test_the_seed_decides_the_search(name):
    assert np.array_equal(run(search(name, seed=1)), run(search(name, seed=1)))
    assert not np.array_equal(run(search(name, seed=1)), run(search(name, seed=2)))


@every
@pytest.mark.parametrize("stop", [0, 1, 6])
def test_resumed_equals_uninterrupted(name, stop):
    whole, first, second = search(name), search(name), search(name, seed=99)
    for _ in range(stop):
        first.tell(score(first))
    second.restore(safetensors.numpy.load(safetensors.numpy.save(first.state())))
    assert np.array_equal(run(second), run(whole)[stop:])
    assert second.best_fitness == whole.best_fitness


@every
def test_diverged_candidates_rank_last(name):
    optimizer = search(name)
    optimizer.tell(np.full(12, np.inf))
    survivor = optimizer.ask()[5]
    optimizer.tell(np.where(np.arange(12) == 5, 1e9, np.nan))
    assert np.array_equal(optimizer.best_position, survivor)
    assert np.isfinite(run(optimizer)).all()


@pytest.mark.parametrize("function", [sphere, rastrigin, ridge])
@pytest.mark.parametrize("name", [name for name in OPTIMIZERS if name != "random"])
def test_beats_random_search_on_shifted_functions(name, function):
    def typical(name):
        searches = [search(name, seed, population=20, iterations=60) for seed in range(5)]
        for optimizer in searches:
            run(optimizer, function)
        return np.median([optimizer.best_fitness for optimizer in searches])

    assert typical(name) < 0.8 * typical("random")


@pytest.mark.parametrize("name", [name for name, kind in OPTIMIZERS.items() if kind.races])
def test_a_racing_search_needs_only_the_three_best_scores(name):
    raced, asked = search(name), []
    while not raced.done:
        asked.append(raced.ask())
        fitness = score(raced)
        raced.tell(np.where(fitness <= np.unique(fitness)[:3].max(), fitness, np.inf))
    assert np.array_equal(asked, run(search(name)))


def test_an_unknown_setting_is_refused():
    with pytest.raises(ValueError, match="theta"):
        create("mgwo", 3, 5, 5, 0, {"theta": 20})
