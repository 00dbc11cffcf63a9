"""The routes under /models."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from wolfcast.models import archive, listing, registry
from wolfcast.models.schemas import Imported, ModelDetail, ModelVersion, Promotion
from wolfcast.variables import Pollutant
from wolfcast.web.dependencies import DatabaseDep
from wolfcast.web.lists import (
    CSV_REPLY,
    DEFAULT_LIMIT,
    Cursor,
    Format,
    Limit,
    Page,
    attachment,
    csv_response,
    decode_cursor,
    page,
)
from wolfcast.web.problems import errors
from wolfcast.web.uploads import UploadDep, upload_body

router = APIRouter(prefix="/models", tags=["models"])

Number = Annotated[int, Path(ge=1, lt=2**31, examples=[1])]
_CSV_COLUMNS = (
    "pollutant",
    "version",
    "live",
    "algorithm",
    "preset",
    "first_day",
    "last_fitted_day",
    "created_at",
    "job_id",
    "fingerprint",
)


@router.get("", summary="List versions", response_model=Page[ModelVersion], responses=CSV_REPLY)
def list_models(
    database: DatabaseDep,
    pollutant: Pollutant | None = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
    format: Format = "json",
) -> Page[ModelVersion] | Response:
    """Versions count from 1 for each pollutant, and never change."""
    with database.read() as connection:
        versions = listing.list_versions(connection, pollutant)
    if format == "csv":
        rows = [[getattr(version, name) for name in _CSV_COLUMNS] for version in versions]
        return csv_response(_CSV_COLUMNS, [rows], "models.csv")
    after = decode_cursor(cursor, tuple[str, int]) or ("", 0)
    later = [version for version in versions if (version.pollutant, version.version) > after]
    return page(later, limit, lambda version: (version.pollutant, version.version))


@router.get(
    "/history",
    summary="Which version was live when",
    response_model=Page[Promotion],
    responses=CSV_REPLY,
)
def model_history(
    database: DatabaseDep,
    pollutant: Pollutant | None = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
    format: Format = "json",
) -> Page[Promotion] | Response:
    """Oldest first. A removed version stays in the history."""
    with database.read() as connection:
        periods = listing.history(connection, pollutant)
    if format == "csv":
        rows = [list(period.model_dump().values()) for period in periods]
        return csv_response(list(Promotion.model_fields), [rows], "history.csv")
    after = decode_cursor(cursor, int) or 0
    return page([period for period in periods if period.id > after], limit, lambda item: item.id)


@router.post("/import", summary="Import a version", status_code=201, openapi_extra=upload_body())
def import_model(
    database: DatabaseDep,
    upload: UploadDep,
    response: Response,
    promote: Annotated[registry.Promote, Query(description="As for a job.")] = "auto",
) -> Imported:
    """Takes an exported file, which gets its pollutant's next number here."""
    version, request = archive.read_version(upload.path)
    with database.change() as connection:
        registered = registry.register(connection, version, request, None, promote)
    response.headers["Location"] = f"/models/{version.model.pollutant}/{registered.version}"
    return Imported.model_validate({"pollutant": version.model.pollutant, **registered._asdict()})


@router.get("/{pollutant}/{version}", summary="Show a version", responses=errors(404))
def get_model(database: DatabaseDep, pollutant: Pollutant, version: Number) -> ModelDetail:
    """With its request, seed, data fingerprint, chosen parameters, curves and report card."""
    with database.read() as connection:
        return listing.describe(connection, pollutant, version)


@router.post("/{pollutant}/{version}/promote", summary="Make a version live", responses=errors(404))
def promote_model(database: DatabaseDep, pollutant: Pollutant, version: Number) -> ModelVersion:
    """Also the rollback. The next prediction uses it, with no restart."""
    with database.change() as connection:
        registry.make_live(connection, pollutant, version, "It was promoted on request.")
        return listing.summarise(connection, pollutant, version)


@router.delete(
    "/{pollutant}/{version}",
    summary="Remove a version",
    status_code=204,
    responses=errors(404, 409),
)
def remove_model(database: DatabaseDep, pollutant: Pollutant, version: Number) -> None:
    """The live version cannot be removed. A removed version's number is never used again."""
    with database.change() as connection:
        registry.remove(connection, pollutant, version)


@router.get(
    "/{pollutant}/{version}/export",
    summary="Export a version",
    response_class=Response,
    responses=errors(404) | {200: {"content": {"application/zip": {}}}},
)
def export_model(database: DatabaseDep, pollutant: Pollutant, version: Number) -> Response:
    """One zip of JSON and safetensors, for POST /models/import."""
    with database.read() as connection:
        file = archive.export_version(connection, pollutant, version)
    return Response(
        file, media_type="application/zip", headers=attachment(f"{pollutant}-{version}.zip")
    )
