"""Leases on parts. Every write of a worker is conditional on its attempt still being the last."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

import sqlalchemy as sa

from wolfcast.jobs import records
from wolfcast.jobs.schemas import Job
from wolfcast.settings import Settings
from wolfcast.store.clock import now
from wolfcast.store.jobs import jobs, parts


class LeaseLost(BaseException):
    """The job has ended, or the part went to another worker. No `except Exception` hides this."""


@dataclass(frozen=True)
class Lease:
    """One attempt at one part."""

    job_id: str
    position: int
    attempt: int
    step: Literal["prepare", "run", "assemble"]
    name: str
    # The furthest that any attempt had come when this was read.
    fraction: float

    def update(self, **values: Any) -> sa.Update:
        """The statement that changes this part, if this attempt still holds it."""
        mine = {"job_id": self.job_id, "position": self.position, "attempt": self.attempt}
        return parts.update().filter_by(state="running", **mine).values(**values)


_COLUMNS = [parts.c[name] for name in Lease.__dataclass_fields__]


def select_parts(kinds: Collection[str], state: str) -> sa.Select[Any]:
    """The leases of parts in one state: the oldest job first, and its costliest part first."""
    return (
        sa.select(*_COLUMNS)
        .join(jobs)
        .where(jobs.c.kind.in_(kinds), parts.c.state == state)
        .order_by(jobs.c.number, parts.c.position)
    )


def claim(
    connection: sa.Connection, settings: Settings, kinds: Collection[str]
) -> tuple[Job, Lease] | None:
    """Take the next part that waits, if there is one."""
    while candidate := connection.execute(select_parts(kinds, "queued").limit(1)).first():
        # Losing the race for a part undoes the savepoint, so that no worker locks two jobs.
        with suppress(LeaseLost), connection.begin_nested():
            job = _lock(connection, settings, candidate.job_id)
            return job, _take(connection, settings, job, candidate.position)
    return None


def hold(connection: sa.Connection, settings: Settings, lease: Lease) -> Job:
    """Renew a lease and lock its job for the rest of the transaction, or raise `LeaseLost`."""
    job = _lock(connection, settings, lease.job_id)
    until = now(connection) + timedelta(seconds=settings.lease_seconds)
    if not connection.execute(lease.update(leased_until=until)).rowcount:
        raise LeaseLost
    return job


def _take(connection: sa.Connection, settings: Settings, job: Job, position: int) -> Lease:
    moment = now(connection)
    taken = connection.execute(
        parts.update()
        .filter_by(job_id=job.id, position=position, state="queued")
        .values(
            state="running",
            attempt=parts.c.attempt + 1,
            leased_until=moment + timedelta(seconds=settings.lease_seconds),
        )
        .returning(*_COLUMNS)
    ).first()
    if taken is None:
        raise LeaseLost
    job.progress.stage = taken.name
    connection.execute(
        jobs.update()
        .filter_by(id=job.id)
        .values(
            state="running", started_at=job.started_at or moment, progress=job.progress.model_dump()
        )
    )
    return Lease(*taken)


def _lock(connection: sa.Connection, settings: Settings, job_id: str) -> Job:
    if connection.dialect.name == "postgresql":
        # A worker that freezes inside a transaction would otherwise keep its locks for good.
        limit = str(round(2000 * settings.lease_seconds))
        connection.execute(
            sa.select(sa.func.set_config("idle_in_transaction_session_timeout", limit, True))
        )
    return records.get(connection, job_id, lock=True)
