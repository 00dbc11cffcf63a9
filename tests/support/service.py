"""The API and workers as real processes."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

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


@contextmanager
def listening(app):
    """The URL of an application served by a thread of this process, with no worker."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
