"""Put the routes together."""

from fastapi import FastAPI

from wolfcast.api.handlers import add_handlers
from wolfcast.settings import Settings
from wolfcast.store.database import Database


def create_app(settings: Settings | None = None) -> FastAPI:
    """The API over a database that is already migrated."""
    settings = settings or Settings()
    app = FastAPI(title="Wolfcast")
    app.state.settings = settings
    app.state.database = Database(settings)
    add_handlers(app)
    return app
