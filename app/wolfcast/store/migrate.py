"""Bring a database up to this program's schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from wolfcast.errors import ConflictError
from wolfcast.store.database import Database
from wolfcast.store.schema import metadata

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the migrations inside the package; a checkout has them at its root.
_PACKED = _PACKAGE / "migrations"
_SCRIPTS = _PACKED if _PACKED.is_dir() else _PACKAGE.parent.parent / "migrations"
_LOCK = int.from_bytes(b"wolfcast")


def migrate(database: Database) -> None:
    """Apply what is missing, in one transaction. Processes that start together take turns."""
    with database.write() as connection:
        take_turn(connection)
        upgrade(connection)


def take_turn(connection: sa.Connection) -> None:
    """Keep others from changing the schema until this write ends. On SQLite every write does."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))


def upgrade(connection: sa.Connection, schema: str = "head") -> None:
    """Apply the migrations up to a schema."""
    current_schema(connection)
    config = _config()
    # The metadata lends its naming convention: SQLite cannot later drop a nameless constraint.
    config.attributes.update(connection=connection, target_metadata=metadata)
    command.upgrade(config, schema)


def current_schema(connection: sa.Connection) -> str | None:
    """The last migration that was applied, which must be one that this program has."""
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known_schemas():
        raise ConflictError(
            "database_too_new",
            f"The database has schema {current}, written by a newer Wolfcast. "
            "Upgrade this program; the database was left as it is.",
        )
    return current


def known_schemas() -> set[str]:
    """This program's migrations."""
    return {script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()}


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config
