"""Faults in the middle of a job, on Postgres, Redis and worker processes.

Each job must register one version, whose weights equal those of an undisturbed run.
"""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import redis

from tests.support.jobs import SEARCH, has_checkpoint, logged, pid_of, weights
from tests.support.servers import Postgres, Redis, wait_for
from tests.support.service import distributed
from tests.support.trained import network
from wolfcast.client import Client
from wolfcast.demo.launch import running
from wolfcast.jobs import broker
from wolfcast.settings import Settings
from wolfcast.store.database import Database

QUICK = {"lease_seconds": 2, "threads": 1}


@dataclass
class Site:
    postgres: Postgres
    redis: Redis
    client: Client
    database: Database
    settings: Settings
    log: Path
    undisturbed: list | None = None

    def start_job(self):
        """A job that is part of the way through its search."""
        job = self.client.optimize(**SEARCH)
        wait_for(lambda: has_checkpoint(self.database, job))
        return job

    def finish(self, job):
        self.client.wait(job, timeout=120)
        return weights(self.database, job)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with (
        Postgres() as postgres,
        Redis() as server,
        distributed(folder, postgres.url(), server.url, **QUICK) as service,
        Client(service.url) as client,
    ):
        stations, observations = network()
        client.add_stations(stations)
        client.add_observations(observations)
        settings = Settings(database_url=postgres.url(), broker_url=server.url)
        site = Site(postgres, server, client, Database(settings), settings, folder / "worker.log")
        site.undisturbed = site.finish(client.optimize(**SEARCH))
        assert len(site.undisturbed) == 1
        yield site
        site.database.engine.dispose()


def test_a_killed_worker_is_restarted_and_resumes_from_its_checkpoint(site):
    job = site.start_job()
    os.kill(pid_of(site.log), signal.SIGKILL)
    assert site.finish(job) == site.undisturbed
    assert logged(site.log, "part_started", job_id=job["id"], attempt=2, resumed=True)


def test_a_frozen_worker_that_wakes_late_changes_nothing(site, tmp_path):
    job = site.start_job()
    frozen = pid_of(site.log)
    os.kill(frozen, signal.SIGSTOP)
    urls = {"database_url": site.postgres.url(), "broker_url": site.redis.url}
    try:
        # With another thread count, and no folder in common.
        with running("worker", log=tmp_path / "log", data_dir=tmp_path, threads=2, **urls):
            assert site.finish(job) == site.undisturbed
    finally:
        os.kill(frozen, signal.SIGCONT)
    wait_for(lambda: logged(site.log, "part_withdrawn", job_id=job["id"]))
    assert site.finish(job) == site.undisturbed


def test_surplus_messages_run_nothing_twice(site):
    job = site.client.optimize(**SEARCH)
    broker.wake(site.settings, "heavy", 20)
    assert site.finish(job) == site.undisturbed
    wait_for(lambda: broker.waiting(site.settings, "heavy") == 0)
    started = logged(site.log, "part_started", job_id=job["id"])
    assert len(started) == len({entry["part"] for entry in started}) == 3


def test_a_job_outlasts_the_wiping_of_its_message(site):
    busy = site.start_job()
    job = site.client.optimize(**SEARCH | {"iterations": 1})
    wait_for(lambda: broker.waiting(site.settings, "heavy"))
    with redis.from_url(site.redis.url) as connection:
        connection.flushall()
    assert site.finish(busy) == site.undisturbed
    assert len(site.finish(job)) == 1


def test_a_job_submitted_with_redis_down_runs_when_it_is_back(site):
    site.redis.stop()
    try:
        job = site.client.optimize(**SEARCH)
        assert job["state"] == "queued"
        assert site.client.predict("SIM01", "2024-12-01")["predictions"]
    finally:
        site.redis.start()
    assert site.finish(job) == site.undisturbed


def test_a_part_that_ends_with_redis_down_does_not_deafen_its_worker(site):
    job = site.start_job()
    site.redis.stop()
    try:
        wait_for(lambda: logged(site.log, "part_ended", job_id=job["id"], part="paper"))
        time.sleep(0.5)
    finally:
        site.redis.start()
    assert site.finish(job) == site.undisturbed


def test_a_job_outlasts_a_crash_of_postgres(site):
    job = site.start_job()
    site.postgres.stop()
    try:
        wait_for(lambda: logged(site.log, "heartbeat_failed", job_id=job["id"]))
    finally:
        site.postgres.start()
    assert site.finish(job) == site.undisturbed


def test_a_cancel_frees_the_worker(site):
    job = site.client.optimize(**SEARCH | {"iterations": 5000})
    wait_for(lambda: has_checkpoint(site.database, job))
    assert site.client.cancel(job)["state"] == "cancelled"
    wait_for(lambda: logged(site.log, "part_withdrawn", job_id=job["id"]))
    assert weights(site.database, job) == []
