"""Follow and cancel jobs of any kind, and fetch their files."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from sse_starlette import EventSourceResponse

from wolfcast.errors import NotFoundError
from wolfcast.jobs import records
from wolfcast.jobs.schemas import UNFINISHED, Job, State
from wolfcast.web.dependencies import DatabaseDep
from wolfcast.web.lists import (
    CSV_REPLY,
    Cursor,
    Format,
    Limit,
    Page,
    csv_response,
    decode_cursor,
    page,
)
from wolfcast.web.problems import errors

router = APIRouter(prefix="/jobs", tags=["jobs"])

JobId = Annotated[str, Path(alias="id", examples=["3f9c2a7be410"])]
_EVENT_SECONDS = 0.25
_COLUMNS = ["id", "kind", "state", "fraction", "created_at", "started_at", "finished_at", "error"]


@router.get("", summary="List jobs, newest first", response_model=Page[Job], responses=CSV_REPLY)
def list_jobs(
    database: DatabaseDep,
    state: Annotated[State | None, Query(description="Only jobs in this state.")] = None,
    kind: Annotated[str | None, Query(description="Only jobs of this kind.")] = None,
    cursor: Cursor = None,
    limit: Limit = 100,
    format: Format = "json",
) -> Page[Job] | Response:
    with database.read() as connection:
        if format == "csv":
            rows = [_as_row(job) for job in records.newest(connection, state, kind)]
            return csv_response(_COLUMNS, [rows], "jobs.csv")
        found = records.newest(connection, state, kind, decode_cursor(cursor, str), limit + 1)
    return page(found, limit, key=lambda job: job.id)


@router.get("/{id}", summary="A job's state, progress and result", responses=errors(404))
def get_job(database: DatabaseDep, job_id: JobId) -> Job:
    with database.read() as connection:
        return records.get(connection, job_id)


@router.get(
    "/{id}/events",
    summary="Follow a job as server-sent events",
    response_class=Response,
    responses=errors(404) | {200: {"content": {"text/event-stream": {}}}},
)
def follow_job(database: DatabaseDep, job_id: JobId) -> Response:
    """Each event's `data` is the whole job: now, then at each change. The last has it ended."""

    async def events(job: Job) -> AsyncIterator[str]:
        yield job.model_dump_json()
        while job.state in UNFINISHED:
            await asyncio.sleep(_EVENT_SECONDS)
            # The job outlasts a restart of the database, so its stream does too.
            with suppress(sa.exc.OperationalError):
                sent, job = job, await run_in_threadpool(get_job, database, job_id)
                if job != sent:
                    yield job.model_dump_json()

    return EventSourceResponse(events(get_job(database, job_id)), sep="\n")


@router.post("/{id}/cancel", summary="Cancel a job", responses=errors(404, 409))
def cancel_job(database: DatabaseDep, job_id: JobId) -> Job:
    """It is cancelled when this answers, and leaves nothing behind. Repeating it is harmless."""
    with database.write() as connection:
        return records.cancel(connection, job_id)


@router.get(
    "/{id}/files/{name}",
    summary="Fetch a file that a job made",
    response_class=Response,
    responses=errors(404) | {200: {"content": {"*/*": {}}}},
)
def get_file(
    database: DatabaseDep, job_id: JobId, name: Annotated[str, Path(examples=["report.html"])]
) -> Response:
    with database.read() as connection:
        job = records.get(connection, job_id)
        if name not in job.files:
            has = f"It has {', '.join(job.files)}." if job.files else f"Its state is {job.state}."
            raise NotFoundError("unknown_file", f"Job {job.id} has no file {name!r}. {has}")
        content = records.read_files(connection, job_id, "result", name)[name]
    return Response(
        content,
        media_type=mimetypes.guess_type(name)[0] or "application/octet-stream",
        # A report quotes users' text, so it gets no access to the API's origin.
        headers={"Content-Security-Policy": "sandbox allow-scripts"},
    )


def _as_row(job: Job) -> list[object]:
    moments = [job.created_at, job.started_at, job.finished_at]
    return [
        *(job.id, job.kind, job.state, job.progress.fraction),
        *(moment and moment.isoformat() for moment in moments),
        job.error and job.error.detail,
    ]
