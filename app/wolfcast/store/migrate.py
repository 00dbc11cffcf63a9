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
    config = Config()
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        current = MigrationContext.configure(connection).get_current_revision()
        if current is not None and current not in known:
            raise ConflictError(
                "database_too_new",
                f"The database has schema {current}, written by a newer Wolfcast. "
                "Upgrade this program; the database was left as it is.",
            )
        # The metadata lends its naming convention: SQLite cannot later drop a nameless constraint.
        config.attributes.update(connection=connection, target_metadata=metadata)
        command.upgrade(config, "head")
