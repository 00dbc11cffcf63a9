"""The reference tasks, and the measurements that they are scored against."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.service import data_folder

# A question's name in the reference table -> its query
QUESTIONS: dict[str, dict[str, object]] = {
    "satellite": {"kind": "satellite"},
    "estimate": {"kind": "estimate"},
    "forecast": {"kind": "forecast", "lead": 1},
    "forecast + weather": {"kind": "forecast", "lead": 1, "weather": "observed"},
}


class Task(NamedTuple):
    data_set: str
    pollutant: str
    train_until: str
    question: str
    days: int
    # The lowest RMSE of the naive answer, a random forest and LightGBM.
    best_rival: float


def tasks() -> Iterator[Task]:
    """The rows of the accuracy table in the data folder's reference/README.md."""
    page = (data_folder("") / "../reference/README.md").read_text(encoding="utf-8")
    setting: list[str] = []
    for line in page.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) > 5 and cells[1] in QUESTIONS:
            setting = cells[0].split(", ") if cells[0] else setting
            data_set, pollutant, train_until = setting
            best = min(float(cell) for cell in cells[3:6] if cell)
            yield Task(
                data_set, pollutant, train_until, cells[1], int(cells[2].replace(",", "")), best
            )


def read(data_set: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A data set's stations and observations, straight from its files."""
    folder = data_folder(data_set)
    stations = pd.read_csv(folder / "stations.csv", dtype={"station": str})
    rows = pd.read_csv(next(folder.glob("observations.csv*")), dtype={"station": str})
    return stations, rows


def by_day(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A day × station table with no day left out."""
    dated = rows.assign(date=pd.to_datetime(rows["date"]))
    return dated.pivot(index="date", columns="station", values=column).asfreq("D").astype(float)


def inverse_distance(pm: pd.DataFrame, stations: pd.DataFrame, targets: list[str]) -> pd.DataFrame:
    """The targets from the other columns of the same day, weighted by 1/km², level within 1 km."""
    places = stations.set_index("station")
    north = 111.2 * places["latitude"]
    east = 111.2 * places["longitude"] * np.cos(np.radians(places["latitude"].mean()))
    estimates = {}
    for target in targets:
        others = pm.drop(columns=target, errors="ignore")
        squared = (north - north[target]) ** 2 + (east - east[target]) ** 2
        weights = 1 / squared[others.columns].clip(lower=1)
        estimates[target] = others.fillna(0) @ weights / (others.notna().astype(float) @ weights)
    return pd.DataFrame(estimates)


def rmse(error: pd.Series) -> float:
    return float(np.sqrt((error**2).mean(skipna=False)))
