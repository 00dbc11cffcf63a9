"""Model versions and promotions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "models",
        sa.Column("pollutant", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("job_id", sa.Text),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column(
            "outline", sa.JSON, nullable=False, comment="What lists show, without unpacking."
        ),
        sa.Column("digest", sa.Text, nullable=False, comment="SHA-256 of manifest and tensors."),
        sa.Column("manifest", sa.LargeBinary, comment="UTF-8 JSON."),
        sa.Column("tensors", sa.LargeBinary, comment="safetensors."),
        sa.Column("removed_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("pollutant", "version", name="pk_models"),
        comment="A removed version keeps its row, emptied, so that its number is never used again.",
    )
    op.create_table(
        "promotions",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("pollutant", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("promoted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_promotions"),
        sa.ForeignKeyConstraint(
            ["pollutant", "version"],
            ["models.pollutant", "models.version"],
            name="fk_promotions_pollutant",
        ),
        comment="A pollutant's newest row names its live version; the rest are its history.",
    )
