"""Keep the revision fresh for the event loop, and give up on a database that has gone silent."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor

import sqlalchemy as sa

from wolfcast.store.database import Database

PATIENCE_SECONDS = 5.0


class Pulse:
    """A frozen Postgres keeps its connections open, so no timeout of the driver's would end."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reader = ThreadPoolExecutor(1)
        self._reading: Future[int] | None = None

    async def check(self) -> None:
        """Read the revision if it is due, in one query for all the requests that wait for it."""
        if self._database.recent_revision() is not None:
            return
        if self._reading is None or self._reading.done():
            self._reading = self._reader.submit(self._database.revision)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await asyncio.shield(asyncio.wrap_future(self._reading))
        except TimeoutError:
            raise sa.exc.TimeoutError(f"No answer within {PATIENCE_SECONDS:g} s.") from None
