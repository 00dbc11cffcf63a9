"""What the API says about versions."""

from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, Field

from wolfcast.variables import Pollutant


class Outline(BaseModel):
    """What a version is and what it was fitted on."""

    algorithm: str
    preset: str
    kinds: list[str] = Field(description="The kinds of prediction that it answers.")
    stations: list[str] = Field(description="The stations that it was trained on.")
    inputs: list[str] = Field(description="The variables that it reads.")
    first_day: date
    last_fitted_day: date
    fingerprint: str = Field(description="Equal for versions trained on the same data.")
    warnings: list[str]


class ModelVersion(Outline):
    """A stored version."""

    pollutant: Pollutant
    version: int
    live: bool
    created_at: datetime
    job_id: str | None = Field(description="Null for an imported version.")


class MainSearch(BaseModel):
    """The first learner's search for the `satellite` answer, or else for the first that has one."""

    parameters: dict[str, Any] = Field(description="What it chose for its first member.")
    convergence: list[float | None] = Field(
        description="Its lowest RMSE in µg/m³ after each iteration. Empty with no optimizer."
    )


class ModelDetail(MainSearch, ModelVersion):
    """A stored version, with how it was made and how well it does."""

    request: dict[str, Any]
    seed: int | None
    searches: dict[str, Any] = Field(
        description="Every search in full, by the head of the model that it fitted."
    )
    card: dict[str, Any] = Field(description="The report card. Errors are in µg/m³.")


class Promotion(BaseModel):
    """A period in which a version was live."""

    id: int
    pollutant: Pollutant
    version: int
    live_from: datetime
    live_until: datetime | None = Field(description="Null while it is live.")
    reason: str


class Imported(BaseModel):
    """The number that an imported version got here, whether it went live, and why."""

    pollutant: Pollutant
    version: int
    promoted: bool
    reason: str
