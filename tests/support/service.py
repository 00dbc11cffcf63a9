"""The API and workers as real processes."""

from contextlib import contextmanager

from wolfcast.demo.launch import running, serving


@contextmanager
def distributed(folder, database_url, broker_url, **settings):
    """The API and one separate worker, on Postgres and Redis. Yields the API's `Service`."""
    settings |= {"database_url": database_url, "broker_url": broker_url}
    with (
        serving(folder, **settings) as service,
        running("worker", log=folder / "worker.log", data_dir=folder / "worker", **settings),
    ):
        yield service
