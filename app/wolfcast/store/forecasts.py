"""Forecasts as the daily cycle issued them. No row is ever changed."""

import sqlalchemy as sa

from wolfcast.store.clock import Moment
from wolfcast.store.observations import sites
from wolfcast.store.schema import metadata

forecasts = sa.Table(
    "issued_forecasts",
    metadata,
    sa.Column("date", sa.Date, primary_key=True, comment="The station's local day."),
    sa.Column(
        "site_id",
        sa.Integer,
        sa.ForeignKey(sites.c.id, ondelete="CASCADE"),
        primary_key=True,
        index=True,
    ),
    sa.Column("pollutant", sa.Text, primary_key=True),
    sa.Column("lead", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("issued_at", Moment, nullable=False),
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
