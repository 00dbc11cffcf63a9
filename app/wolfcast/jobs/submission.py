"""What every route that starts a job does: check, queue, answer, and wake a worker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from fastapi import BackgroundTasks, Depends, Header, Response
from pydantic import BaseModel

from wolfcast.errors import InvalidError
from wolfcast.jobs import queue
from wolfcast.jobs.broker import wake
from wolfcast.jobs.kinds import KINDS
from wolfcast.jobs.schemas import Job
from wolfcast.web.dependencies import DatabaseDep, SettingsDep


@dataclass
class Submit:
    """Queues the job of the request in hand."""

    database: DatabaseDep
    settings: SettingsDep
    response: Response
    afterwards: BackgroundTasks
    idempotency_key: Annotated[
        str | None,
        Header(
            max_length=255,
            pattern=r"^[ -~]*$",
            description="Any text of yours. Sent again, it gets the first job back, not a new one.",
        ),
    ] = None

    def __call__(
        self, kind: str, request: BaseModel, check: Callable[[sa.Connection], object]
    ) -> Job:
        """Queue a job unless `check` raises. The request is stored: it must hold no secret."""
        key = f"caller:{self.idempotency_key}" if self.idempotency_key else None
        stored = request.model_dump(mode="json")
        with self.database.read() as connection:
            job = queue.find(connection, key)
            if job is None:
                check(connection)
        if job is None:
            with self.database.write() as connection:
                job = queue.enqueue(connection, kind, stored, key, self.settings.max_queued_jobs)
            # After the answer, so that a broker in trouble keeps no caller waiting.
            self.afterwards.add_task(wake, self.settings, KINDS[kind])
        if (job.kind, job.request) != (kind, stored):
            raise InvalidError(
                "idempotency_key_reused",
                f"This Idempotency-Key started job {job.id}, with another request. Use a new key.",
            )
        self.response.headers["Location"] = f"/jobs/{job.id}"
        return job


SubmitDep = Annotated[Submit, Depends(Submit)]
