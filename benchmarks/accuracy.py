"""Score default jobs on the reference tasks, through the HTTP interface.

python -m benchmarks.accuracy [--algorithms auto mgwo-dbn bgwo-dnn] [--sets beijing ...]
"""

import argparse
import time
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.reference import QUESTIONS, Task, by_day, inverse_distance, read, rmse, tasks
from benchmarks.service import service
from wolfcast.client import Client
from wolfcast_worker.evaluation.probability import interval_scores

HOURLY = "beijing-hourly"


def train(client: Client, pollutant: str, algorithm: str, until: str) -> tuple[int, float]:
    """The new version, and the job's seconds."""
    started = time.perf_counter()
    job: Any = client.wait(client.optimize(pollutant, algorithm, train_until=until))
    return job["result"]["version"], time.perf_counter() - started


def scored_days(task: Task) -> pd.DataFrame:
    """The later days that have a measurement and, where there is one, a naive answer."""
    stations, rows = read(task.data_set)
    pm = by_day(rows, task.pollutant)
    columns = {"measured": pm, "yesterday": pm.shift(1)}
    needed = ["measured"]
    if task.question == "estimate":
        columns["others"] = inverse_distance(pm, stations, list(pm.columns))
        needed.append("others")
    elif task.question != "satellite":
        needed.append("yesterday")
    days = pd.DataFrame({name: table.stack() for name, table in columns.items()})
    days = days.rename_axis(["date", "station"]).dropna(subset=needed)
    return days[days.index.get_level_values("date") > task.train_until]


def answers(client: Client, task: Task, days: pd.DataFrame, **query: Any) -> pd.DataFrame:
    """The service's answers on those days. A day with no answer makes every score NaN."""
    dates = days.index.get_level_values("date")
    query |= {"start": dates.min().date(), "end": dates.max().date(), "pollutant": task.pollutant}
    items = client.connection.items("/predict/series", QUESTIONS[task.question] | query)
    found = pd.json_normalize(list(items))
    found["date"] = pd.to_datetime(found["date"])
    return days.join(found.set_index(["date", "station"]))


def score(client: Client, task: Task, version: int) -> dict[str, Any]:
    _, rows = read(task.data_set)
    earlier = by_day(rows, task.pollutant).loc[: task.train_until]
    # A fifth of the training days exceed it, whatever the region's level.
    threshold = round(float(np.nanquantile(earlier, 0.8)))
    days = answers(client, task, scored_days(task), version=version, threshold=threshold)
    if len(days) != task.days:
        raise SystemExit(f"{task} scores {len(days)} days")
    error = rmse(days["value"] - days["measured"])
    interval = interval_scores(*(days[c].to_numpy() for c in ("measured", "value", "low", "high")))
    usual = (earlier > threshold).sum() / earlier.notna().sum()
    both = days.dropna(subset="yesterday")
    chances = {
        "brier": both["exceedance.probability"],
        "climatology": usual.reindex(both.index.get_level_values("station")).fillna(0.2).to_numpy(),
        "persistence": (both["yesterday"] > threshold).astype(float),
    }
    exceeded = both["measured"] > threshold
    return {
        "rmse": error,
        "ratio": error / task.best_rival,
        "coverage": interval["coverage"],
        "top tenth": interval["coverage_highest_tenth"],
        "interval score": interval["interval_score"],
        **{name: ((chance - exceeded) ** 2).mean() for name, chance in chances.items()},
    }


def reference_tasks(algorithms: list[str], sets: list[str], questions: list[str]) -> None:
    results = []
    chosen = [task for task in tasks() if task.data_set in sets and task.question in questions]
    for data_set, of_set in groupby(chosen, key=lambda task: task.data_set):
        with service(data_set) as client:
            for (pollutant, until), group in groupby(of_set, key=lambda task: task[1:3]):
                asked = list(group)
                for algorithm in algorithms:
                    version, seconds = train(client, pollutant, algorithm, until)
                    for task in asked:
                        name = f"{data_set} {pollutant} {task.question}"
                        row = {"algorithm": algorithm, "task": name, "job s": round(seconds)}
                        results.append(row | score(client, task, version))
    for algorithm, table in pd.DataFrame(results).groupby("algorithm") if results else ():
        print(f"\n{table.drop(columns='algorithm').round(3).to_string(index=False)}")
        ratio = np.exp(np.log(table["ratio"]).mean(skipna=False))
        print(
            f"{algorithm}: geometric mean ratio {ratio:.3f}, "
            f"highest {table['ratio'].max():.3f}; coverage within 86-94% on "
            f"{table['coverage'].between(0.86, 0.94).sum()} of {len(table)} tasks, "
            f"lowest {table['coverage'].min():.1%}",
            flush=True,
        )


def hour_of_issue(algorithm: str) -> None:
    """Beijing's PM2.5 forecast again, on the same days, from hourly data."""
    forecasts = [t for t in tasks() if t[:2] == ("beijing", "pm25") and "forecast" in t.question]
    with service(HOURLY) as client:
        version, seconds = train(client, "pm25", algorithm, forecasts[0].train_until)
        print(f"\n{HOURLY}, {algorithm}: job {seconds:.0f} s")
        for task in forecasts:
            for hour in (24, 15):
                days = answers(client, task, scored_days(task), version=version, issue_hour=hour)
                covered = days["measured"].between(days["low"], days["high"]).mean()
                error = rmse(days["value"] - days["measured"])
                print(f"{task.question}, at {hour}:00: RMSE {error:.2f}, coverage {covered:.1%}")


def main() -> None:
    every_set = [*dict.fromkeys(task.data_set for task in tasks()), HOURLY]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithms", nargs="+", default=["auto", "mgwo-dbn", "bgwo-dnn"])
    parser.add_argument("--sets", nargs="+", default=every_set, choices=every_set)
    parser.add_argument("--questions", nargs="+", default=list(QUESTIONS), choices=QUESTIONS)
    options = parser.parse_args()
    reference_tasks(options.algorithms, options.sets, options.questions)
    if HOURLY in options.sets:
        hour_of_issue(options.algorithms[0])


if __name__ == "__main__":
    main()
