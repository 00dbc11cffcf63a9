"""Model versions, and the record of which one was live when."""

import sqlalchemy as sa

from wolfcast.store.clock import Moment
from wolfcast.store.schema import metadata

models = sa.Table(
    "models",
    metadata,
    sa.Column("pollutant", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("job_id", sa.Text),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("outline", sa.JSON, nullable=False, comment="What lists show, without unpacking."),
    sa.Column("digest", sa.Text, nullable=False, comment="SHA-256 of manifest and tensors."),
    sa.Column("manifest", sa.LargeBinary, comment="UTF-8 JSON."),
    sa.Column("tensors", sa.LargeBinary, comment="safetensors."),
    sa.Column("removed_at", Moment),
    comment="A removed version keeps its row, emptied, so that its number is never used again.",
)

promotions = sa.Table(
    "promotions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("pollutant", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("promoted_at", Moment, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.ForeignKeyConstraint(["pollutant", "version"], ["models.pollutant", "models.version"]),
    comment="A pollutant's newest row names its live version; the rest are its history.",
)
