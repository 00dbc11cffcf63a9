"""From the runs of a comparison to its scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wolfcast.inference.panel import Doubles, Floats, Indices
from wolfcast.inference.scores import rounded, scores
from wolfcast_worker.comparison.dataset import Dataset
from wolfcast_worker.comparison.runs import Run
from wolfcast_worker.evaluation.seasons import SEASONS

SCORES = ("rmse", "mae", "mse", "bias", "r", "r2", "r_squared", "aqi_accuracy")


@dataclass(frozen=True)
class Entry:
    """One algorithm under one split: its finished runs, by seed and then by fold."""

    split: str
    algorithm: str
    runs: Sequence[Run]
    failed: int
    data: Dataset

    @cached_property
    def pooled(self) -> tuple[Indices, Floats]:
        """The test rows and predictions of every fold, for the first seed."""
        first = [run for run in self.runs if run.part.seed == self.runs[0].part.seed]
        return np.concatenate([r.test for r in first]), np.concatenate([r.modelled for r in first])

    @cached_property
    def pooled_scores(self) -> dict[str, Any]:
        rows, modelled = self.pooled
        return scores(self.data.y[rows], modelled)

    @cached_property
    def seasons(self) -> dict[str, dict[str, Any]]:
        rows, modelled = self.pooled
        observed, season = self.data.y[rows], self.data.seasons[rows]
        return {
            name: scores(observed[inside], modelled[inside])
            | {"observed": rounded(observed[inside].mean())}
            | {"predicted": rounded(modelled[inside].mean())}
            for name in SEASONS
            if (inside := season == name).any()
        }

    def mean_curve(self) -> Doubles:
        """A search that stopped early keeps its last value."""
        curves = [np.array(run.search.curve, np.float64) for run in self.runs]
        length = max(map(len, curves))
        mean: Doubles = np.mean([np.pad(c, (0, length - c.size), "edge") for c in curves], axis=0)
        return mean

    def stages(self) -> dict[str, float | None]:
        """The mean validation RMSE after each stage of fitting."""
        return {
            stage: _spread(stage, [run.search.stages[stage] for run in self.runs])[stage]
            for stage in self.runs[0].search.stages
        }

    def row(self, first: "Entry") -> dict[str, Any]:
        """Means and sample standard deviations over the runs; None where they are not defined.

        `rmse_change` pairs each run with the `first` algorithm's on the same fold and seed, which
        takes out the large differences between folds.
        """
        row = {"split": self.split, "algorithm": self.algorithm}
        figures: dict[str, Any] = {"runs": len(self.runs), "failed": self.failed}
        for name in SCORES:
            figures |= _spread(name, [run.scores[name] for run in self.runs])
        theirs = {(run.part.fold, run.part.seed): run.scores["rmse"] for run in first.runs}
        changes = [
            run.scores["rmse"] - theirs[key]
            for run in self.runs
            if self is not first and (key := (run.part.fold, run.part.seed)) in theirs
        ]
        figures |= _spread("rmse_change", changes)
        figures |= {"wins": sum(change < 0 for change in changes), "pairs": len(changes)}
        figures |= _spread("seconds", [run.seconds for run in self.runs])
        return row | figures | _spread("cpu_seconds", [run.cpu_seconds for run in self.runs])


def _spread(name: str, values: Sequence[float | None]) -> dict[str, float | None]:
    known = [value for value in values if value is not None]
    return {
        name: rounded(np.mean(known)) if known else None,
        f"{name}_sd": rounded(np.std(known, ddof=1)) if len(known) > 1 else None,
    }
