"""From a request's algorithm, preset and overrides to a recipe."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from wolfcast.errors import InvalidError
from wolfcast.recipes.presets import LEARNERS, PRESETS, TUNABLE, TUNINGS, Values
from wolfcast.recipes.settings import Boosting, Recipe, Settings, StructureSearch, WeightSearch

BLEND = ("mgwo-dbn", "bgwo-dnn", "lightgbm")
ALGORITHMS = (
    "auto",
    *(f"{optimizer}-{network}" for network in ("dbn", "dnn") for optimizer in TUNABLE),
    "ga-bp",
    "sgd-dnn",
    "lightgbm",
)

_KINDS: dict[str, type[Settings]] = {
    "structure": StructureSearch,
    "weights": WeightSearch,
    "trees": Boosting,
}
_FIELDS = {
    kind: settings.model_fields.keys() - {"kind", "name", "optimizer", "tuning"}
    for kind, settings in _KINDS.items()
}
_SYMBOLS = {"θ": "theta", "σ": "sigma", "φ": "phi", "ϕ": "phi"}


def resolve(
    algorithm: str,
    preset: str,
    population: int | None = None,
    iterations: int | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Recipe:
    """The preset with the overrides applied, each to every learner that has such a setting."""
    _require("algorithm", algorithm, ALGORITHMS)
    _require("preset", preset, PRESETS)
    given = spelled_out(parameters)
    names = BLEND if algorithm == "auto" else (algorithm,)
    for name in given:
        _require("parameter", name, sorted(parameter_names(algorithm)))
    budget = {"population": population, "iterations": iterations}
    given |= {name: value for name, value in budget.items() if value is not None}
    try:
        return Recipe(
            algorithm=algorithm,
            preset=preset,
            **PRESETS[preset] | _among(given, PRESETS[preset]),
            learners=[_learner(name, preset, given) for name in names],
        )
    except ValidationError as error:
        first = error.errors()[0]
        culprit = next((f"`{part}`" for part in first["loc"] if part in given), "The settings")
        reason = first["msg"].removeprefix("Value error, ")
        raise InvalidError("invalid_parameter", f"{culprit}: {reason}.") from None


def spelled_out(parameters: Mapping[str, Any] | None) -> Values:
    """Parameters by their settings' names: Greek letters written out, and `bounds` unpacked."""
    given = dict(parameters or {})
    bounds = given.pop("bounds", {})
    if not isinstance(bounds, Mapping):
        raise InvalidError(
            "invalid_parameter",
            '`bounds`: say what each range is for, as in {"nodes": [1, 50], "momentum": [0, 0.9]}.',
        )
    named: Values = {}
    for spelling, value in (*given.items(), *bounds.items()):
        name = _SYMBOLS.get(spelling, spelling)
        if name in named:
            raise InvalidError("invalid_parameter", f"`{name[:60]}`: it is given twice.")
        named[name] = value
    return named


def parameter_names(algorithm: str) -> set[str]:
    """The keys that `parameters` may have for this algorithm."""
    if algorithm == "auto":
        return set().union(*map(parameter_names, BLEND))
    optimizer, _, network = algorithm.rpartition("-")
    fields = _FIELDS[LEARNERS["default"][network]["kind"]]
    return {*PRESETS["default"], *fields, *TUNABLE.get(optimizer, ())}


def _learner(name: str, preset: str, given: Values) -> Values:
    optimizer, _, network = name.rpartition("-")
    values = LEARNERS[preset][network] | {"name": name}
    if optimizer:
        values["optimizer"] = optimizer if optimizer in TUNABLE else None
        values["tuning"] = TUNINGS.get(name, {}) | _among(given, TUNABLE.get(optimizer, ()))
    return values | _among(given, _FIELDS[values["kind"]])


def _among(values: Values, names: Collection[str]) -> Values:
    return {name: value for name, value in values.items() if name in names}


def _require(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        detail = f"There is no {what} {name[:60]!r} here. Choose from: {', '.join(known)}."
        raise InvalidError(f"unknown_{what}", detail)
