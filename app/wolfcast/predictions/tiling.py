"""How the days are divided into the blocks that are computed and cached as one."""

from collections.abc import Iterator

# A call to a model has a fixed cost, so a block holds many cells, but few enough to wait for.
BLOCK_CELLS = 8000
# That cost grows with the network. A large one gets blocks of a month, up to this many cells.
_MOST_CELLS = 16_000
_SHORTEST_DAYS, _LONGEST_DAYS = 8, 1024
# New data mostly arrive for this many of the latest days.
_UNSETTLED_DAYS = 3


class Tiling:
    """Blocks of ordinals, each a power of two long and starting at a multiple of that.

    They shorten toward the end of the data, so that a day's import spoils only a short one.
    """

    def __init__(self, stations: int, last_day: int) -> None:
        stations = max(stations, 1)
        days = max(min(BLOCK_CELLS // stations, _LONGEST_DAYS), min(_MOST_CELLS // stations, 32), 1)
        self._longest = 1 << (days.bit_length() - 1)
        self._settled = last_day - _UNSETTLED_DAYS

    def around(self, day: int) -> range:
        """The block that holds a day."""
        length = self._longest
        while length > _SHORTEST_DAYS and day - day % length + length - 1 > self._settled:
            length //= 2
        first = day - day % length
        return range(first, first + length)

    def starts(self, first: int, last: int) -> Iterator[int]:
        """One day of each block from `first` to `last`."""
        while first <= last:
            yield first
            first = self.around(first).stop
