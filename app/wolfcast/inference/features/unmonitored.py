"""Features for a place with no monitor: several interpolations of the stations around it.

None names the place, so a model cannot learn a station's own offset and pass it off as skill.
"""

import numpy as np

from wolfcast.inference.features import Columns
from wolfcast.inference.features.series import measured
from wolfcast.inference.geography import Neighbours, inverse_square, nearest, weighted_mean
from wolfcast.inference.panel import Floats
from wolfcast.inference.scene import Cells, Scene, derived, read
from wolfcast.inference.windows import either, trailing_mean

_KRIGED = 12
# The variogram is a nugget of 1 and a straight line that matches it at this distance.
_NUGGET_KM = {"sharp": 4.0, "middling": 15.0, "smooth": 60.0}
_CHUNK = 20_000


def surroundings(scene: Scene, cells: Cells) -> Columns:
    """Interpolations of the day's root PM; at a station, of the other stations' alone."""
    pollutant = scene.pollutant
    near = _reporting(scene, cells)
    day = cells.day[:, None]
    values = read(measured(scene, pollutant, 24), near.station, day)
    values[np.isinf(near.km)] = np.nan
    usual = read(_usual(scene), near.station, day)
    weights = _kriging_weights(scene, near, _NUGGET_KM["middling"])

    def blend(series: Floats, by: Floats) -> Floats:
        blended: Floats = (np.nan_to_num(series) * by).sum(axis=1) + 0 * values[:, 0]
        return blended

    kriged = blend(values, weights)
    columns = {
        "kriged": kriged,
        "by_distance": weighted_mean(values, inverse_square(near.km), axis=1) - kriged,
        "wide": weighted_mean(values, np.sqrt(inverse_square(near.km, 10)), axis=1) - kriged,
        "above_usual": kriged - blend(usual, weights),
        "discord": np.log(
            weighted_mean(np.abs(values - kriged[:, None]), np.abs(weights), axis=1) + 0.05
        ),
        "doubt": np.log1p(np.minimum(near.km[:, 0], 1e4) / 10),
    }
    for name in ("sharp", "smooth"):
        other = _kriging_weights(scene, near, _NUGGET_KM[name]) - weights
        columns[f"{name}_usual"] = blend(usual, other)
        columns[f"{name}_anomaly"] = blend(values - usual, other)
    return {f"{pollutant}:around_{name}": column for name, column in columns.items()}


@derived
def _usual(scene: Scene) -> Floats:
    """Each station's level: the network's lately, and how far above it the station has been."""
    own = measured(scene, scene.pollutant, 24)
    return either(trailing_mean(own, 64), own)


def _reporting(scene: Scene, cells: Cells) -> Neighbours:
    """For each cell, the nearest stations that have a value on its day."""
    near = scene.neighbours if cells.km is None else nearest(cells.km)
    stations, km = near.station[cells.place], near.km[cells.place]
    silent = np.isnan(read(scene.daily(scene.pollutant), stations, cells.day[:, None]))
    km = np.where(silent, np.float32(np.inf), km)
    order = np.argsort(km, axis=1, kind="stable")[:, :_KRIGED]
    return Neighbours(np.take_along_axis(stations, order, 1), np.take_along_axis(km, order, 1))


def _kriging_weights(scene: Scene, near: Neighbours, nugget_km: float) -> Floats:
    """Ordinary kriging, which unlike inverse distance does not count a cluster many times."""
    weights = np.zeros_like(near.km)
    rank = np.arange(near.km.shape[1])
    for start in range(0, len(weights), _CHUNK):
        stations, km = (part[start : start + _CHUNK] for part in near)
        usable = np.isfinite(km)
        own = np.where(usable, km, 0) + nugget_km
        mutual = scene.km[stations[:, :, None], stations[:, None, :]] + nugget_km
        matrix = (own[:, :, None] + own[:, None, :] - mutual) * (
            usable[:, :, None] & usable[:, None, :]
        )
        matrix[:, rank, rank] = 2 * own
        solved = np.linalg.solve(matrix, usable[..., None].astype(np.float64))[..., 0]
        total = solved.sum(axis=1, keepdims=True)
        weights[start : start + _CHUNK] = solved / np.where(total > 0, total, 1)
    return weights
