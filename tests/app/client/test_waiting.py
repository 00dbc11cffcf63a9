import pytest

from wolfcast.client import JobError, ServiceError, UnreachableError
from wolfcast.client.waiting import wait


def job(state, error=None):
    return {"id": "7", "state": state, "error": error}


def replies(*script):
    remaining = iter(script)

    def fetch():
        if isinstance(reply := next(remaining), Exception):
            raise reply
        return reply

    return fetch


def test_a_wait_outlasts_a_restart():
    outage = UnreachableError("unreachable", ""), ServiceError("down", "", status=503)
    seen = []
    wait(replies(job("running"), *outage, job("succeeded")), seen.append, None)
    assert [job["state"] for job in seen] == ["running", "running", "running", "succeeded"]


def test_a_refusal_ends_it():
    with pytest.raises(ServiceError):
        wait(replies(job("running"), ServiceError("unauthorized", "", status=401)), False, None)


def test_a_failed_job_raises_its_reason():
    with pytest.raises(JobError, match="Add memory"):
        wait(replies(job("failed", {"code": "crashed", "detail": "Add memory."})), False, None)
