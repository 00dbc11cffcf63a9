from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from wolfcast.api.application import create_app
from wolfcast.settings import Settings


@pytest.fixture
def client_with(settings, database):
    """A client of the usual store, under other settings."""
    with ExitStack() as stack:

        def make(**changes):
            app = create_app(Settings(**dict(settings) | changes))
            stack.callback(app.state.database.engine.dispose)
            return stack.enter_context(TestClient(app, base_url="http://localhost"))

        yield make
