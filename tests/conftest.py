"""Fixtures that every test can use."""

import os
from pathlib import Path

import pytest
import structlog
from fastapi.testclient import TestClient

from tests.support.servers import Postgres, Redis
from tests.support.service import listening
from wolfcast.api.application import create_app
from wolfcast.settings import Settings
from wolfcast.store.database import Database
from wolfcast.store.migrate import migrate

# A developer's own settings must never point a test at a real store.
for name in list(os.environ):
    if name.startswith("WOLFCAST_") and not name.startswith("WOLFCAST_TEST_"):
        del os.environ[name]


def pytest_configure(config):
    # To pytest's log capture, and not into the output of the command under test.
    structlog.configure(logger_factory=structlog.stdlib.LoggerFactory())
    config.addinivalue_line("markers", "both_stores: run on SQLite, and again on Postgres")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_stores") and "store" in metafunc.fixturenames:
        metafunc.parametrize("store", ["sqlite", "postgres"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    if report.skipped and os.environ.get("WOLFCAST_TEST_NO_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"WOLFCAST_TEST_NO_SKIP allows no skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and format samples."""
    folder = os.environ.get("WOLFCAST_TEST_DATA")
    if not folder:
        pytest.skip("WOLFCAST_TEST_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres():
    """The cluster that tests share. A test that stops Postgres starts one of its own."""
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database, not yet migrated."""
    return postgres.create_database()


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture
def store():
    """Which store `settings` names; the mark `both_stores` overrides it."""
    return "sqlite"


@pytest.fixture
def settings(request, store, tmp_path):
    url = request.getfixturevalue("postgres_url") if store == "postgres" else None
    return Settings(data_dir=tmp_path / "store", database_url=url)


@pytest.fixture
def database(settings):
    database = Database(settings)
    migrate(database)
    yield database
    database.engine.dispose()


@pytest.fixture
def client(settings, database):
    app = create_app(settings)
    with TestClient(app, base_url="http://localhost") as client:
        yield client
    app.state.database.engine.dispose()


@pytest.fixture
def url(client):
    """The application of `client` on a real port, for the Python client and the command line."""
    with listening(client.app) as url:
        yield url
