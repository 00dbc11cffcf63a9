"""Every setting of a fit, with its limits."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_POPULATION = 1000
MAX_ITERATIONS = 5000
MAX_LAYERS = 10
MAX_NODES = 1000
MAX_EPOCHS = 10_000
# The population times a network's hidden weights, all of which a weight search holds in memory.
MAX_PACK_WEIGHTS = 20_000_000


def _paired(given: object) -> object:
    if not isinstance(given, list | tuple):
        return given, given
    if len(given) != 2:
        raise ValueError("give one number, or a range as [low, high]")
    return given


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the lower bound first")
    return bounds


# [low, high], or one number to fix the value.
_PAIR = BeforeValidator(_paired)
_ORDERED = AfterValidator(_ordered)
Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=0, le=1000)]
Positive = Annotated[float, Field(gt=0, le=1000)]
Count = Annotated[int, Field(ge=1, le=100_000_000)]
_Layers = Annotated[int, Field(ge=1, le=MAX_LAYERS)]
_Nodes = Annotated[int, Field(ge=1, le=MAX_NODES)]
Shares = Annotated[tuple[Share, Share], _PAIR, _ORDERED]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Tuning(Settings):
    """The optimizers' own settings. One that is left out takes its optimizer's default."""

    k: Annotated[float, Field(ge=0, le=20)] | None = None
    origin: Share | None = None
    theta: Positive | None = None
    sigma: Share | None = None
    phi: Positive | None = None
    inertia: Share | None = None
    inertia_start: Share | None = None
    inertia_end: Share | None = None
    cognitive: Factor | None = None
    social: Factor | None = None
    max_speed: Positive | None = None
    balance: Factor | None = None
    elasticity: Factor | None = None
    scale: Factor | None = None
    crossover: Share | None = None
    mutation: Factor | None = None
    mutation_step: Share | None = None
    elites: Share | None = None


class NetworkSettings(Settings):
    """What the two kinds of search share. docs/methods.md explains each field."""

    name: str
    optimizer: str | None
    tuning: Tuning
    population: int = Field(ge=2, le=MAX_POPULATION)
    iterations: int = Field(ge=1, le=MAX_ITERATIONS)
    race: bool = True
    stop_error: Factor = 0
    search_rows: Count
    members: int = Field(1, ge=1, le=32)

    activation: Literal["sigmoid", "tanh", "relu", "silu"]
    layers: Annotated[tuple[_Layers, _Layers], _PAIR, _ORDERED]
    nodes: Annotated[tuple[_Nodes, _Nodes], _PAIR, _ORDERED]
    learning_rate: Shares
    momentum: Shares
    noise: Shares = (0, 0)
    dropout: Shares = (0, 0)
    weight_decay: Shares = (0, 0)

    epochs: int = Field(ge=1, le=MAX_EPOCHS)
    min_updates: Count = 1
    max_updates: Count = 100_000_000
    max_gradient: Factor = 0
    averaging: Share = 0


class StructureSearch(NetworkSettings):
    """A DBN whose layers, nodes, learning rate and momentum the optimizer chooses."""

    kind: Literal["structure"] = "structure"
    rbm_epochs: int = Field(ge=0, le=MAX_EPOCHS)
    rbm_learning_rate: Annotated[float, Field(gt=0, le=1)] | None = None
    size_penalty: Share


class WeightSearch(NetworkSettings):
    """A network whose weights the optimizer finds, and SGD then refines."""

    kind: Literal["weights"] = "weights"
    refine: bool = True
    bits: int = Field(4, ge=2, le=8)
    # A wolf drops out once its error on the first n rows is 1 + this / √n times the third leader's.
    race_margin: float = Field(2, ge=0, le=100)
    # Far larger weights overflow in a deep network of unbounded units.
    weight_bound: float = Field(gt=0, le=10)

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if self.optimizer is None and not self.refine:
            raise ValueError("with no search and no SGD nothing would learn; leave `refine` out")
        if self.population * self.layers[1] * self.nodes[1] ** 2 > MAX_PACK_WEIGHTS:
            raise ValueError(f"population × layers × nodes² may be at most {MAX_PACK_WEIGHTS:,}")
        return self


class Boosting(Settings):
    """LightGBM, with the number of trees chosen on the validation rows."""

    kind: Literal["trees"] = "trees"
    name: str
    trees: int = Field(ge=1, le=5000)
    leaves: int = Field(ge=2, le=64)
    shrinkage: float = Field(gt=0, le=1)


Learner = StructureSearch | WeightSearch | Boosting


class Recipe(Settings):
    """All that decides a fit, beside the rows and the seed."""

    algorithm: str
    preset: str
    scaling: Literal["standard", "minmax"]
    max_rows: Count
    learners: tuple[Annotated[Learner, Field(discriminator="kind")], ...]
