"""LightGBM as a learner."""

from typing import Any

import lightgbm
import numpy as np

from wolfcast.inference.trees import Trees
from wolfcast.recipes.settings import Boosting
from wolfcast_worker.fitting.crew import Crew
from wolfcast_worker.fitting.learned import Learned
from wolfcast_worker.fitting.rows import Examples

_PATIENCE = 60


def learn_trees(
    settings: Boosting, train: Examples, validation: Examples, seed: int, crew: Crew
) -> Learned:
    booster = _boost(settings, train, validation, settings.trees, seed, crew)
    count = max(1, booster.best_iteration)

    def again(rows: Examples, crew: Crew) -> list[Trees]:
        return [Trees(_boost(settings, rows, None, count, seed, crew).model_to_string())]

    record = {"members": [{"trees": count, "leaves": settings.leaves}]}
    return Learned([Trees(booster.model_to_string())], record, again)


def _boost(
    settings: Boosting,
    train: Examples,
    validation: Examples | None,
    trees: int,
    seed: int,
    crew: Crew,
) -> lightgbm.Booster:
    parameters = {
        "objective": "l2",
        "learning_rate": settings.shrinkage,
        "num_leaves": settings.leaves,
        # A day's stations share their weather, so a leaf must hold many rows to hold several days.
        "min_data_in_leaf": int(np.clip(len(train) // 100, 5, 100)),
        "feature_fraction": 0.3,
        "lambda_l2": 10,
        "max_bin": 63,
        "extra_trees": True,
        "seed": seed % 2**31,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    callbacks: list[Any] = [lambda _: crew.pause()]
    if validation:
        callbacks.append(lightgbm.early_stopping(_PATIENCE, verbose=False))

    def boost(rows: Examples) -> lightgbm.Booster:
        checks = [_dataset(validation)] if validation else []
        return lightgbm.train(parameters, _dataset(rows), trees, checks, callbacks=callbacks)

    return crew.map(boost, [train])[0]


def _dataset(rows: Examples) -> lightgbm.Dataset:
    return lightgbm.Dataset(rows.features, rows.target, weight=rows.weight)
