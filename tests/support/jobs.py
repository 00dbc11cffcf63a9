"""Run jobs inside the test's own process, and look into those that real workers run."""

import json
from contextlib import suppress

import sqlalchemy as sa

from tests.support.servers import wait_for
from wolfcast.jobs import records
from wolfcast.jobs.kinds import LANES
from wolfcast.store.models import models
from wolfcast_worker.jobs.lane import load_kinds
from wolfcast_worker.jobs.runner import Runner

# A search of many short iterations, so that a fault can strike between its checkpoints.
SEARCH = {
    "pollutant": "pm25",
    "preset": "paper",
    "population": 3,
    "iterations": 300,
    "parameters": {"nodes": [8, 16], "epochs": 40, "rbm_epochs": 2, "race": False},
}


def drain(database, settings, kinds=None):
    """Run queued parts until none is left, as a worker would but with no broker."""
    runner = Runner(database, settings, kinds or load_kinds(*LANES))
    while runner.run_next() is not None:
        pass


def logged(log, event, **fields):
    """The entries of a process's log that have this event and these fields."""
    entries = []
    for line in log.read_text().splitlines():
        with suppress(ValueError):
            entries.append(json.loads(line))
    return [entry for entry in entries if entry.items() >= {"event": event, **fields}.items()]


def pid_of(log, lane="heavy"):
    """The latest process that a worker started for a lane."""
    return wait_for(lambda: logged(log, "worker_started", lane=lane))[-1]["pid"]


def has_checkpoint(database, job):
    with database.read() as connection:
        return bool(records.read_files(connection, job["id"], "checkpoint"))


def weights(database, job):
    """The tensors of each version that a job registered."""
    with database.read() as connection:
        return connection.scalars(sa.select(models.c.tensors).filter_by(job_id=job["id"])).all()
