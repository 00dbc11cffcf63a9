"""The papers' own inputs: the day's AOD and weather as they stand."""

import numpy as np

from wolfcast.inference.features import Columns
from wolfcast.inference.features.series import raw_signal, weather_signals
from wolfcast.inference.features.setting import position
from wolfcast.inference.panel import Floats
from wolfcast.inference.preparation import prepare
from wolfcast.inference.scene import Cells, Scene, derived


def _signals(scene: Scene) -> list[str]:
    return ["aod"] * ("aod" in scene.inputs) + weather_signals(scene)


def same_day(scene: Scene, cells: Cells) -> Columns:
    """The PM2.5 paper's inputs."""
    return {
        f"{name}:raw": cells.at(raw_signal(scene, name, scene.daily)) for name in _signals(scene)
    }


def prepared(scene: Scene, cells: Cells) -> Columns:
    """The PM10 paper's inputs: filled and smoothed, with the elevation."""
    columns = {f"{name}:prepared": cells.at(_prepared(scene, name)) for name in _signals(scene)}
    return columns | {"place:elevation": position(scene, cells)["place:elevation"]}


@derived
def _prepared(scene: Scene, signal: str) -> Floats:
    return prepare(raw_signal(scene, signal, scene.daily).astype(np.float32))
