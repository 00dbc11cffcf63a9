"""The answers that anyone could give without a model."""

import numpy as np

from wolfcast.inference.features.history import latest
from wolfcast.inference.features.series import measured
from wolfcast.inference.geography import interpolate, inverse_square, weighted_mean
from wolfcast.inference.panel import Floats
from wolfcast.inference.question import Question
from wolfcast.inference.scene import Cells, Scene
from wolfcast.inference.windows import either


def naive(scene: Scene, cells: Cells, question: Question, fitted_days: int) -> tuple[str, Floats]:
    """The naive answer's name, and its values in µg/m³."""
    pm = scene.daily(scene.pollutant)
    if question.kind == "satellite":
        mean = weighted_mean(pm[:, :fitted_days], np.ones(1, np.float32), axis=1)
        return "the station's mean", cells.at(mean[:, None], back=cells.day)
    if question.kind != "forecast":
        weighted = _inverse_distance(scene, cells)
        if np.isfinite(weighted).mean() >= 0.5:
            return "inverse-distance weighting", weighted
    back, hour = max(question.lead, 1), question.issue_hour
    last = either(measured(scene, scene.pollutant, hour), latest(scene, scene.pollutant, hour))
    return "persistence", cells.at(last * np.abs(last), back)


def _inverse_distance(scene: Scene, cells: Cells) -> Floats:
    """From all the other stations of the same day, with weights of 1/distance²."""
    km = scene.km + np.diag(np.full(len(scene.km), np.inf)) if cells.km is None else cells.km
    weights = inverse_square(np.nan_to_num(km, nan=np.inf, posinf=np.inf).astype(np.float32))
    return interpolate(scene.daily(scene.pollutant), weights)[cells.place, cells.day]
