"""The revision counter."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    table = op.create_table(
        "revision",
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("reach", sa.JSON),
        comment="One row, raised by every import, station edit and promotion.",
    )
    op.bulk_insert(table, [{"number": 0}])
