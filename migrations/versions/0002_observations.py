"""Sites, feeds, imports, readings and what is derived from them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def belongs_to(name: str, table: str, **options: bool) -> sa.Column[int]:
    parent = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, parent, **{"nullable": False, **options})


def upgrade() -> None:
    op.create_table(
        "sites",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("station", sa.Text, nullable=False, unique=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("latitude", sa.Double),
        sa.Column("longitude", sa.Double),
        sa.Column("elevation_m", sa.Double),
        sa.Column("timezone", sa.Text),
        sa.Column("timezone_stated", sa.Boolean, nullable=False),
    )
    op.create_table(
        "links",
        belongs_to("site_id", "sites", primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        belongs_to("lender_id", "sites", nullable=True),
    )
    op.create_table(
        "invalidations",
        sa.Column("id", sa.Integer, primary_key=True),
        belongs_to("site_id", "sites"),
        sa.Column("first_day", sa.Integer, nullable=False),
        sa.Column("last_day", sa.Integer, nullable=False),
        sa.Column("variables", sa.JSON, nullable=False),
        sa.Column("reason", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("imported_at", sa.BigInteger, nullable=False),
        sa.Column("filename", sa.Text),
        sa.Column("digest", sa.Text, nullable=False, index=True),
        sa.Column("report", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "feeds",
        sa.Column("id", sa.Integer, primary_key=True),
        belongs_to("site_id", "sites"),
        sa.Column("issued_at", sa.BigInteger),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("instrument", sa.Text, nullable=False),
        sa.Column("quality", sa.Text, nullable=False),
        sa.Index("ix_feeds_site_id_issued_at", "site_id", "issued_at"),
    )
    op.create_table(
        "readings",
        belongs_to("feed_id", "feeds", primary_key=True),
        sa.Column("last_day", sa.Integer, primary_key=True),
        belongs_to("import_id", "imports", primary_key=True, index=True),
        sa.Column("first_day", sa.Integer, nullable=False),
        sa.Column("variables", sa.Text, nullable=False),
        sa.Column("records", sa.LargeBinary, nullable=False),
    )
    for name, owners in [("days", "sites"), ("hours", "sites"), ("forecast_days", "feeds")]:
        op.create_table(
            name,
            belongs_to("owner_id", owners, primary_key=True),
            sa.Column("block", sa.Integer, primary_key=True, index=True),
            sa.Column("first_day", sa.Integer, nullable=False),
            sa.Column("last_day", sa.Integer, nullable=False),
            sa.Column("variables", sa.Text, nullable=False),
            sa.Column("cells", sa.LargeBinary, nullable=False),
        )
    op.create_table(
        "coverage",
        belongs_to("site_id", "sites", primary_key=True),
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("variable", sa.Text, primary_key=True),
        sa.Column("first_day", sa.Integer, nullable=False),
        sa.Column("last_day", sa.Integer, nullable=False),
        sa.Column("days", sa.Integer, nullable=False),
    )
