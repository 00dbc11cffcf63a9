"""Which head answers a question, and what each head reads. Training and serving both come here.

A head is one fitted regressor. A version has one for each situation that its data can teach.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from wolfcast.inference.features import Columns, published
from wolfcast.inference.features.history import FRESH_DAYS, past_pm, persistence
from wolfcast.inference.features.neighbours import days_after, other_stations
from wolfcast.inference.features.series import weather_signals
from wolfcast.inference.features.setting import by_season, calendar, position
from wolfcast.inference.features.unmonitored import surroundings
from wolfcast.inference.features.weather import (
    aerosol,
    coming_weather,
    has_ambient,
    lingering_weather,
    local_weather,
    regional_weather,
)
from wolfcast.inference.panel import Floats, Indices, Mask
from wolfcast.inference.question import Question
from wolfcast.inference.scene import Cells, Scene
from wolfcast.variables import POLLUTANTS

WITH_WEATHER = "+weather"


class Outage(NamedTuple):
    """Days of a station's own PM that training hides, before each cell and after it."""

    before: Indices | int = 0
    after: Indices | int = 0


class Inputs(NamedTuple):
    columns: Columns
    # Whether each cell has what the head depends on.
    supported: Mask
    # A first guess in µg/m³, from which the head learns the departure.
    anchor: Floats | None = None

    def matrix(self, features: Collection[str]) -> Floats:
        """The named columns as [cell, feature]. One that this panel cannot give is missing."""
        x = np.full((len(features), len(self.supported)), np.nan, np.float32)
        for row, name in zip(x, features, strict=True):
            row[:] = self.columns.get(name, np.nan)
        return np.ascontiguousarray(x.T)


def heads_for(question: Question, hourly: bool, at_points: bool) -> list[tuple[str, Question]]:
    """The heads to try, best informed first, each with the question as it should see it."""
    if question.kind == "satellite":
        return [(name, question) for name in ("satellite", "paper", "paper-prepared")]
    if question.kind == "forecast":
        if question.lead > 1 or (question.issue_hour < 24 and not hourly):
            name = "week"
        else:
            name = "next-day" if question.issue_hour == 24 else "next-day-early"
        names = [name] if question.weather == "none" else [name + WITH_WEATHER, name]
        return [(name, question) for name in names]
    names = ["place"] if at_points else ["estimate", "alone", "place"]
    if question.kind == "fill" and not at_points:
        names = ["fill", "fill-alone", *names]
    # With no PM of the day itself, yesterday's PM and the day's weather are the next best.
    return [
        *((name, question) for name in names),
        *heads_for(Question("forecast", 1, 24, "observed"), hourly, at_points),
        *heads_for(Question("satellite"), hourly, at_points),
    ]


def build(head: str, scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    """The one function from (panel, places, dates, question) to a head's inputs."""
    inputs = _BUILDERS[head.removesuffix(WITH_WEATHER)](scene, cells, question, outage)
    if not head.endswith(WITH_WEATHER):
        return inputs
    coming = coming_weather(scene, cells, question)
    signals = weather_signals(scene)
    known = _count(coming, [f"{signal}:coming" for signal in signals], len(cells))
    enough = 2 * known >= max(len(signals), 1)
    columns = inputs.columns | coming
    return Inputs(
        columns | by_season(columns, ":coming_anomaly"), inputs.supported & enough, inputs.anchor
    )


def _count(columns: Columns, names: Collection[str], cells: int) -> Indices:
    """How many of the named columns each cell has."""
    count = np.zeros(cells, np.int64)
    for name in columns.keys() & set(names):
        count += ~np.isnan(columns[name])
    return count


def _the_day(scene: Scene, cells: Cells) -> Columns:
    setting = calendar(scene, cells) | position(scene, cells)
    return (
        setting
        | regional_weather(scene, cells)
        | local_weather(scene, cells)
        | aerosol(scene, cells)
    )


def _satellite(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    columns = _the_day(scene, cells) | lingering_weather(scene, cells)
    return Inputs(columns | by_season(columns, ":anomaly"), has_ambient(scene, cells))


def _paper(
    columns_of: Callable[[Scene, Cells], Columns],
) -> Callable[[Scene, Cells, Question, Outage], Inputs]:
    def inputs(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
        today = published.same_day(scene, cells)
        return Inputs(columns_of(scene, cells), _count(today, today, len(cells)) > 0)

    return inputs


def _anchored(columns: Columns, name: str) -> Inputs:
    return Inputs(columns, ~np.isnan(columns[name]), _carried(columns[name]))


def _estimate(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    columns = _the_day(scene, cells) | other_stations(scene, cells, outage.before, None)
    return _anchored(columns, f"{scene.pollutant}:kriged")


def _fill(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    columns = _the_day(scene, cells) | other_stations(scene, cells, *outage)
    return _anchored(columns, f"{scene.pollutant}:kriged")


def _place(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    return _anchored(surroundings(scene, cells), f"{scene.pollutant}:around_blend")


def _fresh(scene: Scene, columns: Columns) -> Mask:
    fresh: Mask = columns[f"{scene.pollutant}:age"] < FRESH_DAYS
    return fresh


def _alone(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    columns = _satellite(scene, cells, question, outage).columns
    columns |= past_pm(scene, cells, 1, 24, outage.before)
    return Inputs(columns, _fresh(scene, columns))


def _fill_alone(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    before = _alone(scene, cells, question, outage)
    after = days_after(scene, cells, outage.after)
    closes = after[f"{scene.pollutant}:gap_after"] <= np.log(FRESH_DAYS + 0.5)
    return Inputs(before.columns | after, before.supported & closes)


def _forecast(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    lead, hour = question.lead, question.issue_hour
    # Without hours, nothing of an unfinished day is known.
    known_hour = hour if scene.hourly or hour == 24 else 0
    angle = 2 * np.pi * (known_hour % 24) / 24
    issue = {
        "issue:log_days": np.log(lead + 1 - known_hour / 24),
        "issue:hour_sin": np.sin(angle),
        "issue:hour_cos": np.cos(angle),
    }
    columns = {name: np.full(len(cells), value, np.float32) for name, value in issue.items()}
    columns |= calendar(scene, cells) | position(scene, cells)
    columns |= regional_weather(scene, cells, lead, hour) | aerosol(scene, cells, lead, hour)
    columns |= past_pm(scene, cells, lead, hour, outage.before)
    return Inputs(columns, _fresh(scene, columns))


def _next_day(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    columns, supported, _ = _forecast(scene, cells, question, outage)
    # A month's mean tells a learner which month it is, and little about tomorrow.
    monthly = {f"{pollutant}:mean_32" for pollutant in POLLUTANTS} | {"aod:anomaly"}
    recent = {name: column for name, column in columns.items() if name not in monthly}
    return Inputs(
        recent, supported, _carried(persistence(scene, columns), 0.7 if scene.hourly else 0.5)
    )


def _week(scene: Scene, cells: Cells, question: Question, outage: Outage) -> Inputs:
    columns, supported, _ = _forecast(scene, cells, question, outage)
    return Inputs(columns, supported, _carried(columns[f"{scene.pollutant}:mean_32"], 0.5))


def _carried(root: Floats, share: float = 1.0) -> Floats:
    """A share of root PM as an anchor. Unlike a learner, it carries on to levels never seen."""
    anchor: Floats = (np.maximum(root, 0) * np.float32(share)) ** 2
    return anchor


_BUILDERS = {
    "paper": _paper(published.same_day),
    "paper-prepared": _paper(published.prepared),
    "satellite": _satellite,
    "estimate": _estimate,
    "fill": _fill,
    "place": _place,
    "alone": _alone,
    "fill-alone": _fill_alone,
    "next-day": _next_day,
    "next-day-early": _next_day,
    "week": _week,
}
