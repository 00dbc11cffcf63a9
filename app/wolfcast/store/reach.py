"""How far the latest change reached, so that caches can keep what lies beyond it."""

from collections.abc import Iterable, Set
from typing import NamedTuple

import sqlalchemy as sa

from wolfcast.store.schema import revision


class Reach(NamedTuple):
    """No stored value changed but at these sites, from this day on. None is every day."""

    sites: frozenset[int]
    first_day: int | None

    def spares(self, sites: Set[int], last_day: int) -> bool:
        """Whether these sites' values are as they were, up to and on that day."""
        later = self.first_day is not None and self.first_day > last_day
        return later or self.sites.isdisjoint(sites)


def declare_reach(connection: sa.Connection, sites: Iterable[int], first_day: int | None) -> None:
    """Call inside `change()`. A change that declares nothing may have reached everything."""
    connection.execute(revision.update().values(reach=[sorted(sites), first_day]))


def reach_of(connection: sa.Connection, number: int) -> Reach | None:
    """That of the change that made a revision, if it is declared and still the latest."""
    stored = connection.scalar(sa.select(revision.c.reach).where(revision.c.number == number))
    return Reach(frozenset(stored[0]), stored[1]) if stored else None
