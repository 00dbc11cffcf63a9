"""Serve the dashboard's files, and tell it about the service."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.types import Scope

from wolfcast.jobs.compare_request import LINE_UPS, RIVALS, Split
from wolfcast.recipes import ALGORITHMS
from wolfcast.store.observations import feeds, readings
from wolfcast.web.dependencies import DatabaseDep

router = APIRouter(tags=["operation"])

_HEADERS = {
    # With Trusted Types required and no policy allowed, no string can ever be parsed as markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    # Asked for afresh each time, so that an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


files = _Files(directory=Path(__file__).with_name("static"))


class Service(BaseModel):
    """What a page must know before it shows anything."""

    simulated: bool = Field(description="Whether any stored value has the source `simulated`.")
    may_write: bool = Field(description="Whether the caller's key may import, train and promote.")
    algorithms: tuple[str, ...] = Field(ALGORITHMS, description="Those that a job can train.")
    rivals: tuple[str, ...] = Field(RIVALS, description="Those that only a comparison runs.")
    line_ups: Mapping[str, tuple[str, ...]] = LINE_UPS
    splits: tuple[str, ...] = get_args(Split)


@router.get("/", include_in_schema=False)
async def page(request: Request) -> Response:
    return await files.get_response("index.html", request.scope)


@router.get("/service", summary="Learn what the service offers this caller")
def service(request: Request, database: DatabaseDep) -> Service:
    """Whether the data are simulated, what the key allows, and the choices that jobs have."""
    simulated = sa.exists().where(feeds.c.source == "simulated", feeds.c.id == readings.c.feed_id)
    refusal = request.app.state.access.refusal("POST", "/jobs", dict(request.scope["headers"]))
    with database.read() as connection:
        return Service(simulated=connection.scalar(simulated.select()), may_write=refusal is None)
