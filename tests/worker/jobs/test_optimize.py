"""The optimize job beside other things that change the store."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support.jobs import SEARCH, drain, weights
from tests.support.trained import network, upload
from wolfcast_worker.jobs.kinds.optimize import KIND
from wolfcast_worker.jobs.runner import Runner

pytestmark = pytest.mark.both_stores


@pytest.fixture
def optimize(client):
    upload(client, *network())
    return lambda: client.post("/jobs/optimize", json=SEARCH | {"iterations": 1}).json()


def test_an_import_during_a_job_changes_nothing_in_it(client, database, settings, optimize):
    before = optimize()
    drain(database, settings)
    during = optimize()
    Runner(database, settings, {"optimize": KIND}).run_next()
    upload(client, observations=network()[1].eval("pm25 = pm25 + 30"))
    after = optimize()
    drain(database, settings)
    assert weights(database, before) == weights(database, during) != weights(database, after)


def test_two_jobs_that_finish_at_once_get_a_version_each(client, database, settings, optimize):
    together = threading.Barrier(2, timeout=60)

    def assemble(*arguments):
        outcome = KIND.assemble(*arguments)
        together.wait()
        return outcome

    jobs = [optimize(), optimize()]
    kinds = {"optimize": replace(KIND, assemble=assemble)}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: drain(database, settings, kinds), jobs))
    results = [client.get(f"/jobs/{job['id']}").json()["result"] for job in jobs]
    assert sorted(result["version"] for result in results) == [1, 2]
    assert [version["live"] for version in client.get("/models").json()["items"]].count(True) == 1
