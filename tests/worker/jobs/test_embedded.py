"""`wolfcast serve` with SQLite, the embedded broker and its own worker."""

import os
import signal
import subprocess

import pytest

from tests.support.jobs import SEARCH, drain, has_checkpoint, logged, pid_of, weights
from tests.support.servers import wait_for
from tests.support.trained import network, upload
from wolfcast.client import Client
from wolfcast.demo.launch import running, serving


@pytest.fixture
def job(client):
    """A job that waits for the service to start."""
    upload(client, *network())
    return client.post("/jobs/optimize", json=SEARCH).json()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return bool(state) and not state.startswith(b"Z")


def exit_code(folder, *arguments):
    with running(*arguments, log=folder / "command.log", data_dir=folder) as process:
        return process.wait(60)


def test_a_killed_service_leaves_no_orphan_and_its_job_goes_on(client, database, settings, job):
    folder = settings.data_dir
    # With so long a lease, the job goes on only if its worker handed the part back.
    with serving(folder, lease_seconds=3600, threads=1) as service:
        wait_for(lambda: has_checkpoint(database, job))
        workers = [pid_of(service.log, lane) for lane in ("heavy", "light")]
        assert os.getpriority(os.PRIO_PROCESS, workers[0]) >= 10
        service.process.kill()
        wait_for(lambda: not any(map(is_running, workers)))
    with serving(folder) as service, Client(service.url) as remote:
        # A second service on the same folder and port gives up, and disturbs nothing.
        assert exit_code(folder, "serve", "--port", service.url.rpartition(":")[2]) != 0
        remote.wait(job, timeout=120)
        assert exit_code(folder, "worker", "--check") == 0
    assert logged(service.log, "part_started", attempt=2, resumed=True)
    undisturbed = client.post("/jobs/optimize", json=SEARCH).json()
    drain(database, settings)
    assert weights(database, job) == weights(database, undisturbed) != []


def test_a_job_that_always_kills_its_worker_fails_with_advice(client, settings):
    upload(client, *network())
    # Its first iteration, and so its first checkpoint, is far away.
    endless = SEARCH | {"population": 1000, "parameters": {"epochs": 10_000}}
    job = client.post("/jobs/optimize", json=endless).headers["location"]
    with serving(settings.data_dir, lease_seconds=1.5, threads=1) as service:
        for attempt in (1, 2, 3):
            wait_for(lambda n=attempt: len(logged(service.log, "part_started")) > n)
            os.kill(pid_of(service.log), signal.SIGKILL)
        error = wait_for(lambda: client.get(job).json()["error"])
    assert error["code"] == "worker_died"
    assert "memory" in error["detail"]


def test_wide_listening_needs_a_key(tmp_path):
    assert exit_code(tmp_path, "serve", "--published-on", "0.0.0.0", "--port", "0") == 1
    assert "WOLFCAST_API_KEY" in (tmp_path / "command.log").read_text()


def test_the_health_check_fails_where_no_worker_runs(tmp_path):
    assert exit_code(tmp_path, "worker", "--check") == 1
