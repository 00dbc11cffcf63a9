"""Put a job in the queue, once per key."""

import secrets
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from wolfcast.errors import WolfcastError
from wolfcast.jobs import records
from wolfcast.jobs.kinds import KINDS, Lane
from wolfcast.jobs.schemas import Job, Progress
from wolfcast.store.clock import now
from wolfcast.store.jobs import jobs, parts

# The shares of a job's progress that its first and last parts stand for.
PREPARE_SHARE = 0.02
ASSEMBLE_SHARE = 0.05
_LOCK = int.from_bytes(b"enqueue")


class QueueFullError(WolfcastError):
    """Too many jobs are waiting."""

    status = 429


def find(connection: sa.Connection, key: str | None) -> Job | None:
    """The job that was queued under a key."""
    row = connection.execute(jobs.select().filter_by(key=key)).first() if key else None
    return None if row is None else Job.model_validate(row._mapping)


def enqueue(
    connection: sa.Connection,
    kind: str,
    request: Mapping[str, Any],
    key: str | None = None,
    limit: int | None = None,
) -> Job:
    """A new job, or the one that has this key. The next sweep wakes a worker if nobody has."""
    if connection.dialect.name == "postgresql":
        # Submissions go in turn, as on SQLite, so that the key and the limit hold under a race.
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
    if earlier := find(connection, key):
        return earlier
    if limit is not None:
        _check_room(connection, KINDS[kind], limit)
    job_id = secrets.token_hex(6)
    connection.execute(
        jobs.insert().values(
            id=job_id,
            key=key,
            kind=kind,
            lane=KINDS[kind],
            state="queued",
            request=request,
            progress=Progress().model_dump(),
            files=[],
            created_at=now(connection),
        )
    )
    connection.execute(
        parts.insert().values(
            job_id=job_id, position=0, step="prepare", name="prepare", share=PREPARE_SHARE
        )
    )
    return records.get(connection, job_id)


def _check_room(connection: sa.Connection, lane: Lane, limit: int) -> None:
    waiting = sa.select(sa.func.count()).where(jobs.c.state == "queued", jobs.c.lane == lane)
    if connection.execute(waiting).scalar_one() >= limit:
        raise QueueFullError(
            "queue_full",
            f"{limit} jobs are waiting already. Submit again once some have started, cancel "
            "some, or raise WOLFCAST_MAX_QUEUED_JOBS.",
        )
