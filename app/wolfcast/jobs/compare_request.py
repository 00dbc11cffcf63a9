"""What a comparison is asked, and the runs that this comes to."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    StrictInt,
    Tag,
    field_validator,
    model_validator,
)

from wolfcast.jobs.training_request import Seed, TrainingRequest
from wolfcast.recipes import ALGORITHMS, Recipe, resolve
from wolfcast.recipes.presets import TUNABLE
from wolfcast.recipes.resolution import parameter_names, spelled_out

# The PM10 paper's settings suit its own data, so each of these also comes tuned to the user's.
_PUBLISHED = ("random-forest", "svm-rbf", "svm-linear", "gbm")
RIVALS = ("de-svm", *_PUBLISHED, *(f"{name}-tuned" for name in _PUBLISHED))
CONTROL = "date-only"
LINE_UPS = {
    "pm25-paper": ("mgwo-dbn", "gwo-dbn", "pso-dbn", "de-dbn", "ga-bp", "de-svm", "random-forest"),
    "pm10-paper": ("bgwo-dnn", "capsa-dnn", "bbo-dnn", "pso-dnn", *_PUBLISHED),
}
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
# What reports and report cards call them.
_TITLES = {
    "held-out-stations": "stations",
    "random-whole-days": "random-days",
    f"{SAMPLES}-random-samples": "random-samples",
    "in-sample-fit": "in-sample",
}
# The splits that take `folds`: the fewest that each can have, and its default.
FOLDS = {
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
        + ", ".join(f"{usual} for `{split}`" for split, (_, usual) in FOLDS.items())
        + ". The other splits have one.",
    )
    seeds: _OneOrList[Annotated[StrictInt, Field(ge=1, le=MAX_LISTED)], Seed] = Field(
        1, description="A list, or how many to count from `seed`, which draws the folds."
    )
    promote: Literal["auto", "never"] = Field(
        "never", exclude=True, description="A comparison makes no version, so none goes live."
    )

    @field_validator("split", mode="before")
    @classmethod
    def _splits_in_any_spelling(cls, given: object) -> object:
        return [*map(_split_named, given)] if isinstance(given, list) else _split_named(given)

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
        count = self.folds or FOLDS[split][1] if split in FOLDS else 1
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
        given = {"race": False} | spelled_out(self.parameters)
        own = parameters_of(algorithm)
        taken = {name: value for name, value in given.items() if name in own}
        like = "de-dbn" if algorithm == "de-svm" else algorithm
        return resolve(like, self.preset, self.population, self.iterations, taken)


def _listed(given: Any) -> list[Any]:
    """One or many, as a list without repeats."""
    return list(dict.fromkeys(given)) if isinstance(given, list) else [given]


def _split_named(given: object) -> object:
    if not isinstance(given, str):
        return given
    name = re.sub("[_ ]", "-", given.lower())
    return _TITLES.get(name, name)


def parameters_of(algorithm: str) -> set[str]:
    if algorithm in ALGORITHMS:
        return parameter_names(algorithm)
    return {"population", "iterations", *TUNABLE["de"]} if algorithm == "de-svm" else set()
