"""A real Postgres and a real Redis, each on a free port, which a test may stop and start."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from wolfcast.demo.launch import free_port


def wait_for(condition, seconds=60):
    """The first true value of `condition()`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition}"
        time.sleep(0.05)
    return value


def program(name, *folders):
    """A program's path. The test is skipped where it is not installed."""
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    return path or pytest.skip(f"{name} is not installed")


class Postgres:
    """A cluster of its own, running inside `with`."""

    def __init__(self, fsync=False):
        self._fsync = "on" if fsync else "off"

    def __enter__(self):
        # Debian keeps the server's programs off the PATH.
        self._pg_ctl = program("pg_ctl", *Path("/usr/lib/postgresql").glob("*/bin"))
        # Postgres refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="wolfcast-postgres-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self.port = free_port()
        self._control("initdb", "-o", "-U wolfcast -A trust -E UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync={self._fsync}"
        self._control("start", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would: at once, with no checkpoint."""
        self._control("stop", "-m", "immediate")

    @contextmanager
    def frozen(self):
        """Its ports stay open, and none of its processes answers."""
        head = (self.folder / "data/postmaster.pid").read_text().split()[0]
        children = Path(f"/proc/{head}/task/{head}/children")
        os.kill(int(head), signal.SIGSTOP)
        others = children.read_text().split()
        try:
            for pid in others:
                os.kill(int(pid), signal.SIGSTOP)
            yield
        finally:
            for pid in (*others, head):
                os.kill(int(pid), signal.SIGCONT)

    def url(self, name="postgres"):
        return f"postgresql://wolfcast@127.0.0.1:{self.port}/{name}"

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _control(self, *arguments):
        command = [self._pg_ctl, "-s", "-D", "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True)


class Redis:
    """A server that keeps nothing on disk, running inside `with`."""

    def __enter__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        command = [program("redis-server"), *options]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._listens)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
