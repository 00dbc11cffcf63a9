"""The papers' two models as scikit-learn estimators, over the fitting code that jobs run."""

from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from wolfcast.errors import InvalidError
from wolfcast.inference.panel import Doubles
from wolfcast.recipes import resolve
from wolfcast_worker.fitting.fit import Rows, fit
from wolfcast_worker.fitting.watcher import Unwatched

_INPUTS = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}


class _WolfRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    algorithm: ClassVar[str]

    def __init__(
        self,
        *,
        preset: str = "default",
        population: int | None = None,
        iterations: int | None = None,
        parameters: dict[str, Any] | None = None,
        validation_fraction: float = 0.2,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.preset = preset
        self.population = population
        self.iterations = iterations
        self.parameters = parameters
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search with the last `validation_fraction` of the rows held out, then fit to them all.

        Give rows in order of time, or shuffle them if they have none. NaN marks a missing input.
        """
        x, target = validate_data(self, X, y, y_numeric=True, **_INPUTS)
        if not 0 <= self.validation_fraction < 1:
            raise ValueError("validation_fraction must be at least 0 and less than 1.")
        try:
            recipe = resolve(
                self.algorithm, self.preset, self.population, self.iterations, self.parameters
            )
        except InvalidError as error:
            raise ValueError(error.detail) from None
        # The fitting code predicts concentrations, which are never negative; any target is welcome.
        self.floor_ = min(float(target.min()), 0.0)
        rows, every = Rows(x, target.astype(np.float64) - self.floor_), np.arange(len(x))
        train, validation = np.split(every, [len(x) - int(len(x) * self.validation_fraction)])
        seed = int(check_random_state(self.random_state).randint(2**31))
        watcher = Unwatched(effective_n_jobs(self.n_jobs))
        found = fit(rows, train, validation, recipe, seed, watcher)
        self.search_ = found.search["learners"][self.algorithm]
        self.regressor_ = found.refit(rows, every, watcher)
        return self

    def predict(self, X: ArrayLike) -> Doubles:
        check_is_fitted(self)
        return self.regressor_.predict(validate_data(self, X, reset=False, **_INPUTS)) + self.floor_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class MGWODBNRegressor(_WolfRegressor):
    """A deep belief network whose structure and rates the modified grey wolf optimizer chooses.

    `preset`, `population`, `iterations` and `parameters` are those of `POST /jobs/optimize`.
    After `fit`, `search_` has the convergence curve, the pack's positions and what was chosen.
    """

    algorithm = "mgwo-dbn"


class BGWODNNRegressor(_WolfRegressor):
    """A deep network whose weights the binary grey wolf optimizer finds and SGD refines.

    `preset`, `population`, `iterations` and `parameters` are those of `POST /jobs/optimize`.
    After `fit`, `search_` has the convergence curve and the error after each stage.
    """

    algorithm = "bgwo-dnn"
