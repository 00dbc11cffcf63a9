"""Run the service as a child process on a store of its own: for the demo, tests and benchmarks."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from wolfcast.errors import ConflictError

_STOP_SECONDS = 15
_LISTENING = re.compile(rb"running on (http://127\.0\.0\.1:\d+) ")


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
    """The API, once it listens, with its store and its log in `folder`."""
    log = folder / "serve.log"
    earlier = log.stat().st_size if log.exists() else 0
    with running("serve", "--port", str(port), log=log, data_dir=folder, **settings) as process:
        # Its own word: a reply from the port could be that of another service, with a real store.
        while not (listening := _LISTENING.search(log.read_bytes(), earlier)):
            if process.poll() is not None:
                raise ConflictError("not_started", f"The service did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield Service(listening[1].decode(), process, log)
