"""Run jobs inside the test's own process."""

from wolfcast.jobs.kinds import LANES
from wolfcast_worker.jobs.lane import load_kinds
from wolfcast_worker.jobs.runner import Runner


def drain(database, settings, kinds=None):
    """Run queued parts until none is left, as a worker would but with no broker."""
    runner = Runner(database, settings, kinds or load_kinds(*LANES))
    while runner.run_next() is not None:
        pass
