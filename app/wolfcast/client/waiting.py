"""Wait for a job, through a restart of the service if need be."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wolfcast.client.connection import ServiceError, UnreachableError
from wolfcast.client.replies import Job
from wolfcast.errors import WolfcastError

OnProgress = Callable[[Job], None]

_POLL_SECONDS = 0.2
_OUTAGE_SECONDS = 60


class JobError(WolfcastError):
    """The job failed or was cancelled. `members["job"]` is the job."""


def wait(fetch: Callable[[], Job], progress: bool | OnProgress, timeout: float | None) -> Job:
    """Poll until the job ends. Unlike a stream of events, that loses nothing to a restart."""
    job = fetch()
    started = heard = time.monotonic()
    with _reporter(progress) as report:
        report(job)
        while job["state"] in ("queued", "running"):
            if timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError(f"Job {job['id']} is still {job['state']}, and goes on.")
            time.sleep(_POLL_SECONDS)
            try:
                job, heard = fetch(), time.monotonic()
            except (ServiceError, UnreachableError) as error:
                passing = error.members.get("status") in (None, 502, 503, 504)
                if not passing or time.monotonic() - heard > _OUTAGE_SECONDS:
                    raise
            report(job)
    if job["state"] == "succeeded":
        return job
    if failure := job["error"]:
        raise JobError(failure["code"], f"Job {job['id']} failed. {failure['detail']}", job=job)
    raise JobError("cancelled", f"Job {job['id']} was cancelled.", job=job)


@contextmanager
def _reporter(progress: bool | OnProgress) -> Iterator[OnProgress]:
    if progress is True:
        from wolfcast.client.bars import job_bar

        with job_bar() as report:
            yield report
    else:
        yield progress or (lambda job: None)
