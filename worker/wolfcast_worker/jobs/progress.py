"""A job's progress, gathered from its parts."""

from collections.abc import Sequence

import sqlalchemy as sa

from wolfcast.jobs.schemas import Job
from wolfcast.store.clock import now
from wolfcast.store.jobs import jobs, parts

Curve = Sequence[tuple[float, float]]

# Enough for every search of an optimize job, and little enough to write twice a second.
_CURVES = 16
_POINTS = 100
# Before this the pace is that of loading data, which says nothing of the rest.
_ETA_FROM = 0.04


def refresh(connection: sa.Connection, job: Job, part: str, stage: str, curve: Curve) -> None:
    """Bring a locked job's progress up to date with the fractions stored for its parts."""
    done = sa.select(sa.func.sum(parts.c.share * parts.c.fraction)).filter_by(job_id=job.id)
    progress = job.progress
    # 1 is kept for the job that has succeeded.
    progress.fraction = max(progress.fraction, min(round(connection.scalar(done) or 0, 4), 0.999))
    progress.stage = f"{part}: {stage}" if stage else part
    if curve:
        progress.best_error = curve[-1][1]
        # A part that has resumed keeps the points from before its checkpoint.
        earlier = [point for point in progress.curves.get(part, []) if point[0] < curve[0][0]]
        points = [*earlier, *curve]
        progress.curves[part] = points[:: -(1 + len(points) // _POINTS)][::-1]
        progress.curves = dict(list(progress.curves.items())[-_CURVES:])
    if job.started_at and progress.fraction >= _ETA_FROM:
        elapsed = (now(connection) - job.started_at).total_seconds()
        progress.eta_seconds = round(elapsed * (1 / progress.fraction - 1), 1)
    connection.execute(jobs.update().filter_by(id=job.id).values(progress=progress.model_dump()))
