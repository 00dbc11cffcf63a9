"""What a run records of its search, alike for networks and rivals."""

from typing import Any, Self

from pydantic import BaseModel


class Search(BaseModel):
    # The structure and settings that the run ended with.
    chosen: dict[str, Any]
    # The lowest RMSE after each iteration, and the rows that it was measured on.
    curve: list[float | None] = []
    curve_rows: str = "validation"
    # For some iterations, {"iteration", "positions": [candidate][axis]}.
    pack: list[dict[str, Any]] = []
    axes: list[str] = []
    # The validation RMSE after each stage of fitting.
    stages: dict[str, float | None] = {}

    @classmethod
    def of_fit(cls, record: dict[str, Any]) -> Self:
        """A lone learner's search and its first member; of a blend, the weights."""
        first, *others = record["learners"].values()
        if others:
            return cls(chosen=record["blend"])
        members = first["members"]
        # A rate of 0 is one that the preset does not use, but 0 epochs say that SGD did not help.
        kept = {name: value for name, value in members[0].items() if value or name == "epochs"}
        kept.pop("rmse", None)
        return cls(chosen=kept | ({"members": len(members)} if len(members) > 1 else {}), **first)
