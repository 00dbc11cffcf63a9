"""Run the service as a child process on a store of its own: for the demo, tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from wolfcast.errors import ConflictError

_STOP_SECONDS = 15


@dataclass(frozen=True)
class Service:
    """A running `wolfcast serve`."""

    url: str
    process: "subprocess.Popen[bytes]"
    log: Path


def free_port(preferred: int = 0) -> int:
    """The preferred port if nothing listens on it, else any that is free."""
    try:
        with socket.create_server(("127.0.0.1", preferred)) as listener:
            return int(listener.getsockname()[1])
    except OSError:
        if not preferred:
            raise
        return free_port()


@contextmanager
def running(*arguments: str, log: Path, **settings: object) -> Iterator["subprocess.Popen[bytes]"]:
    """`wolfcast ARGUMENTS` with these settings and none of the user's, stopped at the end."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("WOLFCAST_")}
    own = {f"WOLFCAST_{k.upper()}": str(v) for k, v in settings.items() if v is not None}
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wolfcast", *arguments],
            env=inherited | own,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    with process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            process.kill()


@contextmanager
def serving(folder: Path, port: int = 0, **settings: object) -> Iterator[Service]:
    """The API, once it answers, with its store and its log in `folder`."""
    port = port or free_port()
    log = folder / "serve.log"
    with running("serve", "--port", str(port), log=log, data_dir=folder, **settings) as process:
        service = Service(f"http://127.0.0.1:{port}", process, log)
        _wait_for_health(service)
        yield service


def _wait_for_health(service: Service) -> None:
    with httpx.Client(base_url=service.url, trust_env=False) as http:
        while service.process.poll() is None:
            with suppress(httpx.TransportError):
                if http.get("/health").is_success:
                    return
            time.sleep(0.05)
    raise ConflictError("not_started", f"The service did not start:\n{service.log.read_text()}")
