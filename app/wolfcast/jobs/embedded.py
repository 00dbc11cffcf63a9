"""The broker for running with no Redis: kombu's SQL transport, on a SQLite file of its own."""

from kombu.transport import sqlalchemy as sql


class Channel(sql.Channel):  # type: ignore[misc]
    def close(self) -> None:
        super().close()
        # Kombu leaves this to the garbage collector, and short connections would drain the pool.
        if self._session is not None:
            self._session.close()


class Transport(sql.Transport):  # type: ignore[misc]
    Channel = Channel
    # As a transport option this would be passed on to `create_engine`, which refuses it.
    polling_interval = 0.1
