"""Repeat both papers' experiments through the HTTP interface, and print Markdown tables.

python -m benchmarks.papers [pm25] [pm10] [baoding] [mgwo] [bgwo] [--seeds N] [--output DIR]
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.service import service
from wolfcast.client import Client

Json = dict[str, Any]

BAODING = {"pollutant": "pm25", "stations": [f"105{number}A" for number in range(1, 7)]}
TAIPEI = {"pollutant": "pm10"}

# Figures as the papers print them. The PM2.5 paper's Tables 2 and 3:
PM25_TABLES = {
    "pso-dbn": {"MAE": 18.437, "MSE": 463.176, "R²": 0.844, "seconds": 726.362},
    "de-dbn": {"MAE": 18.568, "MSE": 476.006, "R²": 0.857, "seconds": 623.746},
    "gwo-dbn": {"MAE": 18.162, "MSE": 442.553, "R²": 0.879, "seconds": 286.254},
    "mgwo-dbn": {"MAE": 17.604, "MSE": 410.266, "R²": 0.884, "seconds": 293.367},
    "ga-bp": {"MAE": 20.318, "MSE": 551.859, "R²": 0.708},
    "de-svm": {"MAE": 18.623, "MSE": 492.428, "R²": 0.758},
    "random-forest": {"MAE": 18.957, "MSE": 498.668, "R²": 0.863},
}
# Its section 3.2, for random 90/10 splits:
PM25_CROSS_VALIDATED_R2 = 0.677
# The PM10 paper's Table 2, with its percentages as shares:
PM10_TABLE = {
    "bgwo-dnn": {"r": 0.9225, "accuracy": 0.9317, "R²": 0.8821, "RMSE": 16.28},
    "capsa-dnn": {"r": 0.9019, "accuracy": 0.8873, "R²": 0.8524, "RMSE": 19.26},
    "bbo-dnn": {"r": 0.8862, "accuracy": 0.8612, "R²": 0.8365, "RMSE": 20.74},
    "pso-dnn": {"r": 0.8706, "accuracy": 0.8210, "R²": 0.8295, "RMSE": 22.16},
    "random-forest": {"r": 0.8449, "accuracy": 0.8021, "R²": 0.7409, "RMSE": 24.25},
    "svm-rbf": {"r": 0.8428, "accuracy": 0.7919, "R²": 0.7141, "RMSE": 25.30},
    "svm-linear": {"r": 0.6551, "accuracy": 0.7285, "R²": 0.4227, "RMSE": 36.82},
    "gbm": {"r": 0.7206, "accuracy": 0.7346, "R²": 0.5219, "RMSE": 32.50},
}
# heading -> the score, and its decimals
COLUMNS = {
    "RMSE": ("rmse", 2),
    "MAE": ("mae", 2),
    "MSE": ("mse", 0),
    "R²": ("r2", 3),
    "r": ("r", 3),
    "accuracy": ("aqi_accuracy", 3),
    "seconds": ("seconds", 1),
    "RMSE − first": ("rmse_change", 2),
}
PAIRED = ["RMSE", "R²", "RMSE − first"]


@dataclass
class Bench:
    client: Client
    overrides: Json
    output: Path | None

    def compare(self, title: str, **request: Any) -> Json:
        """Run one comparison, and return its `result.json`."""
        job = self.client.wait(self.client.compare(**request | self.overrides), progress=True)
        result: Json = json.loads(self.client.job_file(job, "result.json"))
        if result["failures"]:
            raise SystemExit(f"{title}: some runs failed: {result['failures']}")
        if self.output:
            (self.output / title).mkdir(parents=True, exist_ok=True)
            for name in job["files"]:
                (self.output / title / name).write_bytes(self.client.job_file(job, name))
        seconds = sum(run["cpu_seconds"] for run in result["runs"])
        print(f"\n## {title}\n\n{len(result['runs'])} runs, {seconds:.0f} CPU seconds.")
        print(f"Request: `{json.dumps(request | self.overrides)}`", flush=True)
        return result


def tables(result: Json, columns: list[str], published: dict[str, Json] | None = None) -> None:
    """A table for each split: mean ± standard deviation over the runs, then (the paper's)."""
    split = None
    for row in result["scores"]:
        if row["split"] != split:
            split = row["split"]
            print(f"\n| {split} | runs | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 2)}")
        theirs = (published or {}).get(row["algorithm"], {})
        cells = " | ".join(cell(row, heading, theirs.get(heading)) for heading in columns)
        print(f"| {row['algorithm']} | {row['runs']} | {cells} |", flush=True)


def cell(row: Json, heading: str, published: float | None) -> str:
    name, digits = COLUMNS[heading]
    if row[name] is None:
        return "–"
    text = f"{row[name]:.{digits}f}"
    if (deviation := row[f"{name}_sd"]) is not None:
        text += f" ± {deviation:.{digits}f}"
    if name == "rmse_change":
        text += f", better in {row['wins']} of {row['pairs']}"
    return text if published is None else f"{text} ({published:.{digits}f})"


def pm25(bench: Bench) -> None:
    """Tables 2 and 3 at the published budget: the paper's one draw of 30 rows, and later days."""
    splits = ["random-samples", "later-days"]
    result = bench.compare("pm25", **BAODING, algorithms="pm25-paper", split=splits)
    tables(result, ["MAE", "MSE", "R²", "seconds"], PM25_TABLES)
    print("\n| chosen for the 30 samples | nodes | learning rate | momentum |\n|---|---|---|---|")
    for run in result["runs"]:
        if run["split"] == splits[0] and run["algorithm"].endswith("-dbn"):
            values = [run["chosen"].get(name, 0) for name in ("nodes", "learning_rate", "momentum")]
            print(f"| {run['algorithm']} | {' | '.join(map(str, values))} |")


def pm10(bench: Bench) -> None:
    """Table 2 at the published budget, with SGD alone beside it."""
    request = {"algorithms": ["pm10-paper", "sgd-dnn"], "split": ["random-folds", "later-days"]}
    result = bench.compare("pm10", **TAIPEI, **request, folds=4)
    tables(result, ["r", "accuracy", "R²", "RMSE", "RMSE − first"], PM10_TABLE)
    stages(result)


def stages(result: Json) -> None:
    print("\n| later days, first seed | validation RMSE after each stage |\n|---|---|")
    for run in result["runs"]:
        if run["split"] == "later-days" and run["seed"] == 0 and run["stages"]:
            errors = ", ".join(f"{stage} {error}" for stage, error in run["stages"].items())
            print(f"| {run['algorithm']} | {errors} |")


def baoding(bench: Bench) -> None:
    """The default preset under the paper's cross-validation, and with whole days held out."""
    forests = ["random-forest", "random-forest-tuned"]
    splits = ["random-folds", "random-days", "later-days"]
    result = bench.compare("baoding", **BAODING, algorithms=["mgwo-dbn", *forests], split=splits)
    tables(result, PAIRED)
    rows = {(row["split"], row["algorithm"]): row for row in result["scores"]}
    r2 = rows["random-folds", "mgwo-dbn"]["r2"]
    verdict = "beats" if r2 > PM25_CROSS_VALIDATED_R2 else "misses"
    print(f"\n- random-folds: R² {r2:.3f} {verdict} the paper's {PM25_CROSS_VALIDATED_R2}.")
    for split in splits[1:]:
        for forest in forests:
            ours, theirs = rows[split, "mgwo-dbn"]["rmse"], rows[split, forest]["rmse"]
            verdict = "beats" if ours < theirs else "loses to"
            print(f"- {split}: RMSE {ours:.2f} {verdict} {forest}'s {theirs:.2f}.")


def mgwo(bench: Bench) -> None:
    """Whether MGWO beats GWO and random search at an equal budget."""
    request = BAODING | {"algorithms": ["mgwo-dbn", "gwo-dbn", "random-dbn"]}
    tables(bench.compare("mgwo-default", **request, split="random-days", seeds=2), PAIRED)
    # Fewer iterations and nodes than published, for all three, so as to afford the repeats.
    smaller = {"preset": "paper", "iterations": 15, "parameters": {"nodes": [1, 100]}}
    tables(bench.compare("mgwo-paper", **request, **smaller, split="random-days"), PAIRED)


def bgwo(bench: Bench) -> None:
    """What BGWO adds to SGD, and what it does without it."""
    result = bench.compare("bgwo-default", **TAIPEI, algorithms=["bgwo-dnn", "sgd-dnn"], seeds=5)
    tables(result, PAIRED)
    stages(result)
    alone = {"preset": "paper", "parameters": {"refine": False}}
    tables(bench.compare("bgwo-alone", **TAIPEI, algorithms=["bgwo-dnn"], **alone), PAIRED[:2])


EXPERIMENTS = {
    "pm25": ("hebei-2015", pm25),
    "pm10": ("taipei", pm10),
    "baoding": ("hebei-2015", baoding),
    "mgwo": ("hebei-2015", mgwo),
    "bgwo": ("taipei", bgwo),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(EXPERIMENTS)}; by default all")
    parser.add_argument("--output", type=Path, help="a folder for each comparison's files")
    parser.add_argument("--threads", type=int, default=1)
    fields = ("folds", "seeds", "population", "iterations")
    for field in fields:
        parser.add_argument(f"--{field}", type=int, help="for every algorithm alike")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(EXPERIMENTS):
        parser.error(f"no experiment {', '.join(unknown)}; choose from {', '.join(EXPERIMENTS)}")
    overrides = {field: value for field in fields if (value := getattr(arguments, field))}
    for name in arguments.names or EXPERIMENTS:
        data_set, experiment = EXPERIMENTS[name]
        with service(data_set, threads=arguments.threads) as client:
            experiment(Bench(client, overrides, arguments.output))


if __name__ == "__main__":
    main()
