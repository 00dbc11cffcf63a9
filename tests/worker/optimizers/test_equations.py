"""The papers' equations against worked values and against plain statements of them."""

import copy

import numpy as np
import pytest

from wolfcast_worker.optimizers import create


@pytest.mark.parametrize(
    ("t", "modified", "plain"),
    [(0, 2, 2), (25, 1.9843, 1.5), (50, 1.8579, 1), (75, 1.4034, 0.5), (90, 0.7540, 0.2)],
)
def test_convergence_factors(t, modified, plain):
    for name, expected in [("mgwo", modified), ("gwo", plain), ("bgwo", plain)]:
        wolves = create(name, 2, 5, 100, 0)
        wolves.iteration = t
        assert wolves.convergence_factor() == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "a", "weights"),
    [("gwo", 1.5, [1 / 3] * 3), ("mgwo", 1.98426, [4 / 7, 2 / 7, 1 / 7])],
)
def test_a_wolf_moves_by_equations_13_to_17(name, a, weights):
    wolves = create(name, 6, 5, 4, 0)
    x, random = wolves.ask(), copy.deepcopy(wolves.random)
    wolves.tell([9, 2, 1, 7, 4])
    r = random.random((3, 2, 5, 6), np.float32)
    leaders = x[[2, 1, 4], None]
    pulls = leaders - (2 * a * r[:, 0] - a) * np.abs(2 * r[:, 1] * leaders - x)
    expected = np.tensordot(weights, pulls, 1).clip(0, 1)
    np.testing.assert_allclose(wolves.ask(), expected, atol=1e-5)


def test_leaders_are_the_best_three_ever_seen():
    wolves = create("gwo", 2, 4, 9, 0)
    first = wolves.ask()
    wolves.tell([5, 1, 1, 3])
    second = wolves.ask()
    wolves.tell([8, 2, 9, 4])
    assert wolves.leader_fitness.tolist() == [1, 2, 3]
    assert np.array_equal(wolves.leaders, [first[1], second[1], first[3]])


def test_transfer_function():
    chances = create("bgwo", 2, 5, 5, 0).transfer(np.array([0, 1 / 3, 1 / 2, 2 / 3, 1]))
    np.testing.assert_allclose(chances, [0.0000566, 0.04257, 0.55483, 0.97217, 0.99996], rtol=5e-4)


@pytest.mark.parametrize("iterations", [100, 2, 1])
def test_bits_fall_as_often_as_by_direct_draws(iterations):
    wolves = create("bgwo", 16_000, 100, iterations, 0)
    before = wolves.ask()
    wolves.tell(np.arange(100))
    a, random = wolves.convergence_factor(), np.random.default_rng(1)
    for bit, *leaders in np.ndindex(2, 2, 2, 2):
        leaders = np.array(leaders)[:, None]
        r1, r2 = random.random((2, 3, 100_000))
        pull = (leaders - (2 * a * r1 - a) * np.abs(2 * r2 * leaders - bit)).mean(axis=0)
        direct = (1 / (1 + 0.98 * np.exp(-20 * (pull - 0.49)))).mean()
        alike = (before == bit) & (wolves.leaders == leaders).all(axis=0)
        assert wolves.chances(a)[bit, leaders.sum()] == pytest.approx(direct, abs=0.005)
        assert wolves.ask()[alike].mean() == pytest.approx(direct, abs=0.008)


def test_bits_are_drawn_independently():
    wolves = create("bgwo", 20_000, 20, 5, 0, {"theta": 0, "phi": 1})
    wolves.tell(np.arange(20))
    signs = 2.0 * wolves.ask() - 1
    between_wolves = np.corrcoef(signs)[np.triu_indices(20, 1)]
    along_a_wolf = [(signs[:, lag:] * signs[:, :-lag]).mean() for lag in range(1, 65)]
    assert np.abs(between_wolves).max() < 0.03
    assert np.abs(along_a_wolf).max() < 0.007


def test_migration_follows_rank():
    habitats = create("bbo", 30_000, 4, 5, 0, {"mutation": 0})
    before = habitats.ask()
    habitats.tell([1, 2, 3, 4])
    shares = (habitats.ask()[:, None] == before).mean(axis=2)
    immigration, donors = np.arange(4) / 3, np.array([3, 2, 1, 0]) / 6
    expected = np.diag(1 - immigration) + np.outer(immigration, donors)
    np.testing.assert_allclose(shares, expected, atol=0.01)


def test_a_differential_trial_crosses_a_fifth_of_its_parent():
    members = create("de", 5_000, 6, 5, 0)
    parents = members.ask()
    members.tell(np.ones(6))
    members.tell(np.full(6, 2))
    assert (members.ask() != parents).mean() == pytest.approx(0.2, abs=0.01)
