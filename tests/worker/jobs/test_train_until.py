"""Nothing dated after `train_until` has any say in a model."""

from functools import cache

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.jobs import drain, weights
from tests.support.trained import TINY, TRAINED_UNTIL, fresh_client, network, upload

UNTIL = TRAINED_UNTIL.isoformat()
REQUEST = {
    "pollutant": "pm25",
    "algorithm": "mgwo-dbn",
    "train_until": UNTIL,
    "population": 2,
    "iterations": 1,
    "parameters": TINY,
}


def model_of(stations, observations):
    with fresh_client() as client:
        upload(client, stations, observations)
        job = client.post("/jobs/optimize", json=REQUEST).json()
        drain(client.app.state.database, client.app.state.settings)
        detail = client.get("/models/pm25/1").raise_for_status().json()
        return detail["fingerprint"], detail["card"], weights(client.app.state.database, job)


@cache
def undisturbed():
    return model_of(*network())


@settings(max_examples=2, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_other_later_data_give_the_same_model(seed):
    stations, rows = network()
    early, late = rows[rows["date"] <= UNTIL], rows[rows["date"] > UNTIL].copy()
    values = late.columns[2:]
    late[values] = np.random.default_rng(seed).permutation(late[values])
    # A station that opens later, and a variable that is first measured later.
    opened = late[late["station"] == "SIM01"].assign(station="SIM00", visibility=9.0)
    stations = pd.concat([stations, stations[:1].assign(station="SIM00", latitude=37.7)])
    changed = pd.concat([early, late.sample(frac=0.8, random_state=seed), opened])
    assert model_of(stations, changed) == undisturbed()


def test_a_change_on_the_last_allowed_day_gives_another_model():
    stations, rows = network()
    rows.loc[rows["date"] == UNTIL, "pm25"] += 20
    assert model_of(stations, rows)[2] != undisturbed()[2]
