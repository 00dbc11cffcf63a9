import sqlite3
import subprocess
import sys
import threading
from importlib import import_module
from pkgutil import iter_modules

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from wolfcast import store as tables
from wolfcast.errors import ConflictError
from wolfcast.settings import Settings
from wolfcast.store.database import Database
from wolfcast.store.migrate import migrate
from wolfcast.store.schema import metadata, revision

pytestmark = pytest.mark.both_stores

# Each process imports first and then waits for a line, so that all reach the store together.
MIGRATE_ON_CUE = """
from wolfcast.settings import Settings
from wolfcast.store.database import Database
from wolfcast.store.migrate import migrate
print(flush=True)
input()
migrate(Database(Settings()))
"""


def test_migrations_build_the_tables_that_the_code_declares(database):
    for module in iter_modules(tables.__path__):
        import_module(f"wolfcast.store.{module.name}")
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_processes_that_start_together_migrate_once(settings, monkeypatch):
    monkeypatch.setenv("WOLFCAST_DATA_DIR", str(settings.data_dir))
    if settings.database_url:
        monkeypatch.setenv("WOLFCAST_DATABASE_URL", settings.database_url.get_secret_value())
    command = [sys.executable, "-c", MIGRATE_ON_CUE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    processes = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    for process in processes:
        process.communicate()

    assert [process.returncode for process in processes] == [0, 0, 0]
    with Database(settings).read() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(revision)) == 1


def test_a_newer_database_is_refused_and_left_alone(database):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(ConflictError, match="newer Wolfcast"):
        migrate(database)

    with database.read() as connection:
        assert MigrationContext.configure(connection).get_current_revision() == "9999"


def test_a_new_file_that_another_process_holds_is_waited_for(tmp_path):
    other = sqlite3.connect(tmp_path / "wolfcast.sqlite", check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.3, other.close).start()
    database = Database(Settings(data_dir=tmp_path))
    migrate(database)
    assert database.revision() == 0
