"""`POST /jobs/compare`: what a comparison is asked, and the runs that this comes to."""

from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

import numpy as np
import sqlalchemy as sa
from fastapi import APIRouter
from pydantic import ConfigDict, Discriminator, Field, StrictInt, Tag, model_validator

from wolfcast.errors import InvalidError
from wolfcast.jobs.schemas import Job
from wolfcast.jobs.submission import SubmitDep
from wolfcast.jobs.training_request import Seed, TrainingRequest, load
from wolfcast.recipes import ALGORITHMS, Recipe, resolve
from wolfcast.recipes.resolution import SYMBOLS, parameter_names
from wolfcast.variables import POLLUTANTS
from wolfcast.web.problems import errors

router = APIRouter(prefix="/jobs", tags=["jobs"])

# The PM10 paper's settings suit its own data, so each of these also comes tuned to the user's.
_PUBLISHED = ("random-forest", "svm-rbf", "svm-linear", "gbm")
RIVALS = ("de-svm", *_PUBLISHED, *(f"{name}-tuned" for name in _PUBLISHED))
CONTROL = "date-only"
LINE_UPS = {
    "pm25-paper": ("mgwo-dbn", "gwo-dbn", "pso-dbn", "de-dbn", "ga-bp", "de-svm", "random-forest"),
    "pm10-paper": ("bgwo-dnn", "capsa-dnn", "bbo-dnn", "pso-dnn", *_PUBLISHED),
}
MAX_RUNS = 1000
MAX_FOLDS = 20
MAX_LISTED = 100
# The PM2.5 paper's test set.
SAMPLES = 30

Split = Literal[
    "later-days",
    "rolling-origin",
    "stations",
    "random-days",
    "random-folds",
    "random-samples",
    "in-sample",
]
# The splits that take `folds`: the fewest that each can have, and its default.
_FOLDS = {
    "rolling-origin": (1, 4),
    "stations": (2, 5),
    "random-days": (2, 5),
    "random-folds": (2, 10),
    "random-samples": (1, 1),
}
# Under any other split a test day lies among the training days, and its date gives much away.
FORWARD = ("later-days", "rolling-origin")


# A field that takes one value or a list is checked as what was sent, for a clear error.
_One = TypeVar("_One")
_Item = TypeVar("_Item")
_OneOrList = Annotated[
    Annotated[_One, Tag("value")]
    | Annotated[list[_Item], Field(min_length=1, max_length=MAX_LISTED), Tag("list")],
    Discriminator(lambda given: "list" if isinstance(given, list) else "value"),
]


class Part(NamedTuple):
    """One run. Folds count from 1."""

    split: str
    algorithm: str
    fold: int
    seed: int

    @property
    def name(self) -> str:
        return f"{self.algorithm}, {self.split}, fold {self.fold}, seed {self.seed}"


class CompareRequest(TrainingRequest):
    """Algorithms to score on the papers' task: PM from AOD and weather."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"pollutant": "pm25", "algorithms": ["mgwo-dbn", "random-forest"]}]
        }
    )

    algorithms: _OneOrList[str, str] = Field(
        description=f"Any algorithms of `/jobs/optimize`, and {', '.join(RIVALS)}. Or a line-up, "
        f"{' or '.join(LINE_UPS)}, for which `preset` is `paper` unless you give one."
    )
    split: _OneOrList[Split, Split] = Field(
        "later-days", description="How test rows are held out: one way, or a list."
    )
    folds: StrictInt | None = Field(
        None,
        ge=1,
        le=MAX_FOLDS,
        description="Left out: "
        + ", ".join(f"{usual} for `{split}`" for split, (_, usual) in _FOLDS.items())
        + ". The other splits have one.",
    )
    seeds: _OneOrList[Annotated[StrictInt, Field(ge=1, le=MAX_LISTED)], Seed] = Field(
        1, description="A list, or how many to count from `seed`, which draws the folds."
    )

    @model_validator(mode="after")
    def _line_ups_follow_their_paper(self) -> Self:
        if "preset" not in self.model_fields_set and set(_listed(self.algorithms)) & {*LINE_UPS}:
            self.preset = "paper"
        return self

    @property
    def names(self) -> list[str]:
        """The algorithms, with line-ups spelled out."""
        given = _listed(self.algorithms)
        return _listed([name for each in given for name in LINE_UPS.get(each, [each])])

    @property
    def splits(self) -> list[str]:
        return _listed(self.split)

    @property
    def network(self) -> str:
        """Whose inputs every algorithm reads: under `paper`, the two papers' differ."""
        networks = [name.rpartition("-")[2] for name in self.names]
        return next((network for network in networks if network in ("dbn", "dnn")), "dbn")

    def fold_count(self, split: str, stations: int) -> int:
        count = self.folds or _FOLDS[split][1] if split in _FOLDS else 1
        return min(count, stations) if split == "stations" else count

    def parts(self, stations: int) -> list[Part]:
        """Every run, given how many stations measure the pollutant."""
        seeds = self.seeds
        seeds = list(range(self.seed, self.seed + seeds)) if isinstance(seeds, int) else seeds
        return [
            Part(split, algorithm, fold + 1, seed)
            for split in self.splits
            for algorithm in _listed(self.names + ([] if split in FORWARD else [CONTROL]))
            for seed in _listed(seeds)
            for fold in range(self.fold_count(split, stations))
        ]

    def recipe(self, algorithm: str) -> Recipe:
        """With those of `parameters` that this algorithm has, and with no racing.

        Only some searches can race, so it would make their budgets unequal. DE-SVM takes its
        budget and tuning from DE-DBN.
        """
        given = {"race": False} | (self.parameters or {})
        own = _parameters(algorithm)
        taken = {name: value for name, value in given.items() if SYMBOLS.get(name, name) in own}
        like = "de-dbn" if algorithm == "de-svm" else algorithm
        return resolve(like, self.preset, self.population, self.iterations, taken)


def _listed(given: Any) -> list[Any]:
    """One or many, as a list without repeats."""
    return list(dict.fromkeys(given)) if isinstance(given, list) else [given]


def _parameters(algorithm: str) -> set[str]:
    if algorithm in ALGORITHMS:
        return parameter_names(algorithm)
    return {"scale", "crossover"} if algorithm == "de-svm" else set()


def _check_settings(request: CompareRequest) -> None:
    known = (*ALGORITHMS, *RIVALS, CONTROL, *LINE_UPS)
    for name in request.names:
        if name not in known:
            detail = f"There is no algorithm {name[:60]!r}. Choose from: {', '.join(known)}."
            raise InvalidError("unknown_algorithm", detail)
        if _parameters(name):
            request.recipe(name)
    taken = sorted(set().union(*map(_parameters, request.names)))
    for name in request.parameters or {}:
        if SYMBOLS.get(name, name) not in taken:
            raise InvalidError(
                "unknown_parameter",
                f"None of these algorithms has a parameter {name[:60]!r}. "
                + (f"Choose from: {', '.join(taken)}." if taken else "Leave `parameters` out."),
            )
    for split in request.splits:
        if split in _FOLDS and request.folds and request.folds < _FOLDS[split][0]:
            raise InvalidError("too_few_folds", f"The split `{split}` needs at least 2 folds.")


def _check(connection: sa.Connection, request: CompareRequest) -> None:
    _check_settings(request)
    daily = load(connection, request).daily
    if not any(np.isfinite(daily[name]).any() for name in daily.keys() - {*POLLUTANTS}):
        raise InvalidError(
            "no_inputs",
            "A comparison predicts PM from AOD and weather, and there is neither. Import some.",
        )
    stations = int(np.isfinite(daily[request.pollutant]).any(axis=1).sum())
    if "stations" in request.splits and stations < 2:
        raise InvalidError(
            "too_few_stations",
            f"Holding out stations needs two that measure {request.pollutant}, and there is one. "
            "Use another split.",
        )
    if (runs := len(request.parts(stations))) > MAX_RUNS:
        raise InvalidError(
            "too_many_runs",
            f"Algorithms × folds × seeds comes to {runs:,} runs, and a job may have {MAX_RUNS:,}. "
            "Ask for fewer, or send several jobs.",
        )


@router.post("/compare", summary="Compare algorithms", status_code=202, responses=errors(422, 429))
def compare(request: CompareRequest, submit: SubmitDep) -> Job:
    """Scores each algorithm on the same folds, and makes no version. Errors are in µg/m³.

    The job's `result` has the `scores` and any `failures`. Its `files` are `report.html`,
    `result.json`, `scores.csv`, `runs.csv` and `predictions.csv`.
    """
    return submit("compare", request, check=lambda connection: _check(connection, request))
