"""The broker for running with no Redis: kombu's SQL transport, on a SQLite file of its own."""

from typing import Any

from kombu.transport import sqlalchemy as sql


class Channel(sql.Channel):  # type: ignore[misc]
    def _get(self, queue: str) -> Any:
        message = super()._get(queue)
        # Kombu only hides a delivered message, so each poll would get slower year by year.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message

    def close(self) -> None:
        super().close()
        # Kombu leaves this to the garbage collector, and short connections would drain the pool.
        if self._session is not None:
            self._session.close()


class Transport(sql.Transport):  # type: ignore[misc]
    Channel = Channel
    # As a transport option this would be passed on to `create_engine`, which refuses it.
    polling_interval = 0.1
