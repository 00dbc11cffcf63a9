"""Live sources, and issued forecasts."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last", sa.JSON, comment="The outcome of its latest sync."),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sync_marks",
        sa.Column(
            "site_id", sa.Integer, sa.ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("stream", sa.Text, primary_key=True, comment="A sensor, a product or a place."),
        sa.Column("settled", sa.JSON, nullable=False, comment="[first, last] runs of UTC days."),
        sa.Column(
            "seen", sa.JSON, nullable=False, comment="The day of each file of the other days."
        ),
    )
    op.create_table(
        "issued_forecasts",
        sa.Column("date", sa.Date, primary_key=True, comment="The station's local day."),
        sa.Column(
            "site_id",
            sa.Integer,
            sa.ForeignKey("sites.id", ondelete="CASCADE"),
            primary_key=True,
            index=True,
        ),
        sa.Column("pollutant", sa.Text, primary_key=True),
        sa.Column("lead", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("issued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("issue_hour", sa.Integer, nullable=False),
        sa.Column("weather", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sa.Column("low", sa.Double, nullable=False),
        sa.Column("high", sa.Double, nullable=False),
        sa.Column("threshold", sa.Double, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
        sa.Column("persistence", sa.Double),
    )
