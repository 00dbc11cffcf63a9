"""The file: gzipped JSON lines. A header, then each table's rows as arrays, bytes in base64."""

from typing import Any

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter

FORMAT = 1
_ROWS = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")


class Mark(BaseModel):
    """What the header of every format begins with."""

    wolfcast_backup: int


class Contents(BaseModel):
    """What the file holds of one table."""

    columns: list[str]
    rows: int = Field(ge=0)
    last_id: int | None = Field(description="The highest id ever given, if the table gives any.")


class Header(Mark):
    """The first line. The rows follow in the order of `tables`."""

    release: str
    migration: str
    created_at: AwareDatetime
    tables: dict[str, Contents]


def row_adapter(columns: list[sa.Column[Any]]) -> TypeAdapter[tuple[Any, ...]]:
    """Between a row of these columns and its line."""
    kinds = tuple(column.info["python_type"] | None for column in columns)
    return TypeAdapter(tuple[kinds], config=_ROWS)  # type: ignore[valid-type]
