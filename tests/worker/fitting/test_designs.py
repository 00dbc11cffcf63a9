from wolfcast.recipes import resolve
from wolfcast.recipes.presets import TUNABLE
from wolfcast.recipes.settings import Tuning
from wolfcast_worker.fitting.designs import Design, Space
from wolfcast_worker.optimizers import OPTIMIZERS


def test_the_papers_cube_maps_to_its_ranges():
    space = Space(resolve("mgwo-dbn", "paper").learners[0])
    assert space.axes == ["nodes_1", "nodes_2", "learning_rate", "momentum"]
    assert space.design([0, 1, 1, 0]) == Design((1, 500), 1, 0, 0, 0, 0)
    assert space.design([0.5] * 4) == Design((22, 22), 0.0316, 0.495, 0, 0, 0)


def test_each_number_of_layers_has_an_equal_share_of_its_axis():
    space = Space(resolve("mgwo-dbn", "paper", parameters={"layers": [1, 3]}).learners[0])
    depths = [len(space.design([place] * 6).nodes) for place in (0, 0.33, 0.34, 0.66, 0.67, 1)]
    assert depths == [1, 1, 2, 2, 3, 3]


def test_recipes_know_exactly_the_optimizers_settings():
    assert {name: set(names) for name, names in TUNABLE.items()} == {
        name: set(optimizer.defaults) for name, optimizer in OPTIMIZERS.items()
    }
    assert set(Tuning.model_fields) == set().union(*TUNABLE.values())
