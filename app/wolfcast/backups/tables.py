"""The tables of any schema that a release has had, and the counters behind their ids."""

from typing import Any

import sqlalchemy as sa

from wolfcast.store.clock import Moment
from wolfcast.store.migrate import upgrade

_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def tables_of(schema: str) -> dict[str, sa.Table]:
    """Wolfcast's tables as that migration left them, each after those that it refers to.

    They are read off a scratch database, since the code describes only the latest schema and a
    real database may also hold tables of other programs.
    """
    metadata = sa.MetaData()
    sa.event.listen(metadata, "column_reflect", _make_portable)
    engine = sa.create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection, schema)
        metadata.reflect(connection, only=lambda name, _: name != "alembic_version")
    engine.dispose()
    return {table.name: table for table in metadata.sorted_tables}


def _make_portable(_: sa.Inspector, table: sa.Table, column: dict[str, Any]) -> None:
    kind = column["type"].as_generic()
    column.update(type=kind, info={"python_type": kind.python_type})
    if isinstance(kind, sa.DateTime):
        column["type"] = Moment()
    elif isinstance(kind, sa.JSON):
        # With no type it passes as the text that is stored, so parsing cannot alter it.
        column.update(type=sa.types.NullType(), info={"python_type": str})


def select_rows(table: sa.Table) -> sa.Select[Any]:
    """Every row, in the order of the key."""
    columns = [c.cast(sa.Text) if c.info["python_type"] is str else c for c in table.columns]
    return sa.select(*columns).order_by(*table.primary_key)


def last_id(connection: sa.Connection, table: sa.Table) -> int | None:
    """The highest id that the table has given, also to a row that has since been removed."""
    column = table.autoincrement_column
    if column is None:
        return None
    given: sa.Select[Any]
    if connection.dialect.name == "postgresql":
        given = sa.select(sa.func.pg_sequence_last_value(_sequence(column)))
    else:
        given = sa.select(_COUNTERS.c.seq).filter_by(name=table.name)
    highest = connection.scalar(sa.select(sa.func.max(column)))
    return max(connection.scalar(given) or 0, highest or 0) or None


def set_last_id(connection: sa.Connection, table: sa.Table, last: int) -> None:
    """Have new ids go on after this one."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.setval(_sequence(table.autoincrement_column), last)))
    else:
        connection.execute(_COUNTERS.delete().filter_by(name=table.name))
        connection.execute(_COUNTERS.insert().values(name=table.name, seq=last))


def _sequence(column: Any) -> sa.ColumnElement[Any]:
    return sa.func.pg_get_serial_sequence(column.table.name, column.name)
