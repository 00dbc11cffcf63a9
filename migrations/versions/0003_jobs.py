"""Jobs, their parts and their files."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("number", sa.Integer, comment="The order of submission."),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("key", sa.Text, comment="An idempotency key or a schedule's slot."),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("lane", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("progress", sa.JSON, nullable=False),
        sa.Column("result", sa.JSON),
        sa.Column("error", sa.JSON),
        sa.Column("files", sa.JSON, nullable=False, comment="The names of its result files."),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("number", name="pk_jobs"),
        sa.UniqueConstraint("id", name="uq_jobs_id"),
        sa.UniqueConstraint("key", name="uq_jobs_key"),
    )
    op.create_index("ix_jobs_state", "jobs", ["state"])
    op.create_table(
        "job_parts",
        sa.Column("job_id", sa.Text),
        sa.Column("position", sa.Integer, autoincrement=False),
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
        sa.Column("leased_until", sa.DateTime(timezone=True)),
        sa.Column("failure", sa.Text),
        sa.PrimaryKeyConstraint("job_id", "position", name="pk_job_parts"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_job_parts_job_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "job_files",
        sa.Column("job_id", sa.Text),
        sa.Column("role", sa.Text, comment="snapshot, checkpoint, output or result."),
        sa.Column("name", sa.Text),
        sa.Column("piece", sa.Integer, autoincrement=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("job_id", "role", "name", "piece", name="pk_job_files"),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_job_files_job_id", ondelete="CASCADE"
        ),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Arrays of floats barely compress, and trying is most of the time it takes to store them.
        op.execute("ALTER TABLE job_files ALTER COLUMN content SET STORAGE EXTERNAL")
