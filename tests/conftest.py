"""Fixtures that every test can use."""

import os
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from wolfcast.api.application import create_app
from wolfcast.settings import Settings
from wolfcast.store.database import Database
from wolfcast.store.migrate import migrate


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and format samples."""
    folder = os.environ.get("WOLFCAST_TEST_DATA")
    if not folder:
        pytest.skip("WOLFCAST_TEST_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "store")


@pytest.fixture
def database(settings):
    database = Database(settings)
    migrate(database)
    yield database
    database.engine.dispose()


@pytest.fixture
def client(settings, database):
    with TestClient(create_app(settings), base_url="http://localhost") as client:
        yield client
