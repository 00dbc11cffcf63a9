"""Routes for whoever runs the service."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from wolfcast.jobs import broker
from wolfcast.web.dependencies import DatabaseDep, SettingsDep
from wolfcast.web.problems import problem_response

router = APIRouter(tags=["operation"])


class Health(BaseModel):
    """The process lives."""

    status: Literal["ok"] = "ok"


class Readiness(Health):
    """What the service depends on answers."""

    database: Literal["ok"] = "ok"
    broker: Literal["ok"] = "ok"


@router.get("/health", summary="Check that the process lives")
async def health() -> Health:
    """Needs no key, and touches neither the database nor the broker."""
    return Health()


@router.get("/ready", summary="Check the database and the broker", response_model=Readiness)
def ready(database: DatabaseDep, settings: SettingsDep) -> Readiness | Response:
    """503 names the one that does not answer."""
    with database.read() as connection:
        connection.exec_driver_sql("SELECT 1")
    if not broker.reachable(settings):
        return problem_response(
            503,
            "broker_unavailable",
            "The broker cannot be reached. Predictions still work, and jobs wait until it is back.",
        )
    return Readiness()


@router.get("/metrics", summary="Read Prometheus metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Latency in seconds, jobs by state, the queue's age in seconds and the data's in days."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
