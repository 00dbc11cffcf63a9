"""Jobs, the parts of those that have not ended, and their files."""

import sqlalchemy as sa

from wolfcast.store.clock import Moment
from wolfcast.store.schema import metadata

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, comment="The order of submission."),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("key", sa.Text, unique=True, comment="An idempotency key or a schedule's slot."),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("lane", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("progress", sa.JSON, nullable=False),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("error", sa.JSON(none_as_null=True)),
    sa.Column("files", sa.JSON, nullable=False, comment="The names of its result files."),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("started_at", Moment),
    sa.Column("finished_at", Moment),
)

parts = sa.Table(
    "job_parts",
    metadata,
    sa.Column("job_id", sa.Text, sa.ForeignKey(jobs.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("step", sa.Text, nullable=False, comment="prepare, run or assemble."),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("share", sa.Double, nullable=False, comment="Of the job's progress."),
    sa.Column("state", sa.Text, nullable=False, server_default="queued"),
    sa.Column("fraction", sa.Double, nullable=False, server_default="0"),
    sa.Column("attempt", sa.Integer, nullable=False, server_default="0"),
    sa.Column(
        "strikes",
        sa.Integer,
        nullable=False,
        server_default="0",
        comment="Attempts that broke off since it last got further.",
    ),
    sa.Column("leased_until", Moment),
    sa.Column("failure", sa.Text),
)

# Apart from the rows that heartbeats update, because SQLite rewrites a whole row each time.
files = sa.Table(
    "job_files",
    metadata,
    sa.Column("job_id", sa.Text, sa.ForeignKey(jobs.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("role", sa.Text, primary_key=True, comment="snapshot, checkpoint, output or result."),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("piece", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)
