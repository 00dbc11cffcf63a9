"""Load from wrk, on a server of our own."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
from fastapi import FastAPI

from tests.support.servers import wait_for
from wolfcast.demo.launch import free_port

CONNECTIONS = 16

empty = FastAPI()


@empty.get("/")
async def nothing() -> None:
    """The least that FastAPI can do."""


class Load(NamedTuple):
    per_second: float
    # In seconds. wrk counts the requests that a stall kept from being sent.
    p99: float
    longest: float


@contextmanager
def loading(url: str, requests: Path, seconds: int) -> Iterator[list[Load]]:
    """Send lines of `requests` at random, for `seconds`. The list gets the result at the end."""
    script = Path(__file__).with_name("load.lua")
    options = f"--threads 1 --connections {CONNECTIONS} --duration {seconds} --timeout 30".split()
    command = ["wrk", *options, "--script", script, url, "--", requests]
    result: list[Load] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE) as wrk:
        try:
            yield result
        except BaseException:
            wrk.kill()
            raise
        *figures, failed = json.loads(wrk.communicate()[0].splitlines()[-1])
    if failed:
        raise SystemExit(f"{failed} requests to {url} failed.")
    result.append(Load(*figures))


def load(url: str, requests: Path, seconds: int) -> Load:
    with loading(url, requests, seconds) as result:
        pass
    return result[0]


@contextmanager
def server(command: Sequence[str | Path], probe: str, env: Mapping[str, str]) -> Iterator[str]:
    """The URL of a program that takes `--port`, once it answers at `probe`."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(url + probe, trust_env=False).is_success
        return False

    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)],
        env={**os.environ, **env},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # MLflow's command starts the server as a grandchild, so the whole group is ended.
        start_new_session=True,
    ) as process:
        try:
            wait_for(answers)
            yield url
        finally:
            os.killpg(process.pid, signal.SIGTERM)
