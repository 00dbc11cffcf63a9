"""The formats, in the order they are tried.

A reader takes a file and returns its batches, or None if the file is of another format.
"""

from collections.abc import Callable, Iterator

from wolfcast.observations.readers import ordinary
from wolfcast.observations.readers.batch import Batch
from wolfcast.observations.readers.file import File
from wolfcast.observations.readers.ground import stations

Reader = Callable[[File], Iterator[Batch] | None]

# A format's name is stored as the source of its values, so it never changes.
FORMATS: dict[str, Reader] = {
    "stations": stations.read_located,
    "table": ordinary.read,
}
STATION_LISTS: list[Reader] = [stations.read]
