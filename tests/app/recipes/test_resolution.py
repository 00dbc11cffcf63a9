import pytest

from wolfcast.errors import InvalidError
from wolfcast.recipes import ALGORITHMS, Recipe, resolve


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_every_recipe_survives_json(preset):
    for algorithm in ALGORITHMS:
        recipe = resolve(algorithm, preset)
        assert Recipe.model_validate_json(recipe.model_dump_json()) == recipe


def test_the_paper_preset_has_the_published_settings():
    dbn, dnn, _ = resolve("auto", "paper").learners
    assert (dbn.population, dbn.iterations, dbn.rbm_epochs, dbn.epochs) == (20, 50, 50, 100)
    assert (dbn.layers, dbn.nodes, dbn.activation) == ((2, 2), (1, 500), "sigmoid")
    assert (dnn.population, dnn.iterations, dnn.layers, dnn.nodes) == (150, 300, (6, 6), (10, 10))
    assert (dnn.learning_rate, dnn.momentum) == ((0.21, 0.21), (0.32, 0.32))


def test_an_override_reaches_each_learner_that_has_the_setting():
    dbn, dnn, trees = resolve("auto", "default", 7, 2, {"k": 5, "θ": 18, "trees": 9}).learners
    assert (dbn.population, dnn.population, dnn.iterations) == (7, 7, 2)
    assert (dbn.tuning.k, dnn.tuning.k, dnn.tuning.theta, trees.trees) == (5, None, 18, 9)


def test_ranges_may_stand_under_bounds():
    ranges = {"nodes": [2, 9], "learning_rate": [0.01, 0.5]}
    nested = resolve("mgwo-dbn", "paper", parameters={"bounds": ranges, "layers": 3})
    assert nested == resolve("mgwo-dbn", "paper", parameters=ranges | {"layers": 3})
    assert nested.learners[0].nodes == (2, 9)


@pytest.mark.parametrize(
    ("algorithm", "preset", "parameters", "message"),
    [
        ("wolf", "default", {}, "no algorithm 'wolf'.*mgwo-dbn"),
        ("auto", "best", {}, "no preset 'best'"),
        ("mgwo-dbn", "paper", {"theta": 20}, "no parameter 'theta'"),
        ("mgwo-dbn", "paper", {"population": 1001}, "`population`.*1000"),
        ("mgwo-dbn", "paper", {"iterations": 0}, "`iterations`"),
        ("mgwo-dbn", "paper", {"nodes": [1, 5000]}, "`nodes`.*1000"),
        ("mgwo-dbn", "paper", {"nodes": [9, 3]}, "`nodes`.*lower bound first"),
        ("mgwo-dbn", "paper", {"k": float("nan")}, "`k`"),
        ("mgwo-dbn", "paper", {"layers": "many"}, "`layers`"),
        ("mgwo-dbn", "paper", {"layers": [8, 8, 8]}, "`layers`.*one number, or a range"),
        ("mgwo-dbn", "paper", {"bounds": [1, 50]}, "`bounds`.*what each range is for"),
        ("mgwo-dbn", "paper", {"bounds": {"nodes": [1, 5]}, "nodes": 9}, "`nodes`.*twice"),
        ("mgwo-dbn", "paper", {"rbm_learning_rate": 0}, "`rbm_learning_rate`"),
        ("bgwo-dnn", "paper", {"nodes": 500}, "population × layers × nodes²"),
        ("bgwo-dnn", "paper", {"weight_bound": 1000}, "`weight_bound`.*10"),
        ("sgd-dnn", "paper", {"refine": False}, "nothing would learn"),
    ],
)
def test_a_refusal_names_its_cause(algorithm, preset, parameters, message):
    with pytest.raises(InvalidError, match=message):
        resolve(algorithm, preset, parameters=parameters)
