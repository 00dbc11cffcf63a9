"""A service on a scratch store, for the benchmarks."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wolfcast.client import Client
from wolfcast.demo.launch import serving


@contextmanager
def service(data_set: str | Path | None = None, **settings: object) -> Iterator[Client]:
    """A client of a fresh `wolfcast serve`, loaded with a data set, by its name or its folder.

    Keyword arguments are settings, such as `threads=1` or `database_url=`.
    """
    with (
        tempfile.TemporaryDirectory(prefix="wolfcast-benchmark-") as folder,
        serving(Path(folder), **settings) as running,
        Client(running.url) as client,
    ):
        if data_set:
            client.add_folder(data_set if isinstance(data_set, Path) else data_folder(data_set))
        yield client


def data_folder(name: str) -> Path:
    """Where the real data set of this name is."""
    if not (root := os.environ.get("WOLFCAST_TEST_DATA")):
        raise SystemExit("Set WOLFCAST_TEST_DATA to the folder that holds data/ and formats/.")
    return Path(root, "data", name)
