"""Run jobs under seeded faults, and count what was lost, doubled or changed.

python -m benchmarks.soak [--jobs 100] [--seed 0] [--embedded]

Jobs run in pairs on simulated data. Each pair meets one fault and one import. The seed fixes
the faults and their delays, but not the instruction at which each strikes.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from pathlib import Path

import redis
import stamina

from tests.support.jobs import SEARCH, pid_of, weights
from tests.support.servers import Postgres, Redis, wait_for
from tests.support.trained import network
from wolfcast.client import Client
from wolfcast.client.replies import Job
from wolfcast.demo.launch import free_port, running, serving
from wolfcast.errors import WolfcastError
from wolfcast.jobs import broker
from wolfcast.settings import Settings
from wolfcast.store.database import Database

LEASE_SECONDS = 3
SEEDS = 3
ROWS_PER_IMPORT = 20_000


class Site:
    """The service under test, and the ways to hurt it."""

    def __init__(self, stack: ExitStack, folder: Path, embedded: bool) -> None:
        self.stack, self.folder, self.port = stack, folder, free_port()
        self.options: dict[str, object] = {"lease_seconds": LEASE_SECONDS, "threads": 1}
        self.faults: list[Callable[[], object]] = [
            self.kill_part,
            self.freeze_part,
            self.deliver_twice,
            self.kill_api,
        ]
        if not embedded:
            self.postgres = stack.enter_context(Postgres())
            self.redis = stack.enter_context(Redis())
            self.options |= {"database_url": self.postgres.url(), "broker_url": self.redis.url}
            self.faults += [self.kill_worker, self.wipe_redis, self.stop_redis, self.crash_postgres]
        self.settings = Settings(data_dir=folder, **self.options)
        self.start_api()
        self.log = self.api.log
        if not embedded:
            self.start_worker("steady")
            self.start_worker("hurt")

    def start_api(self) -> None:
        self.api = self.stack.enter_context(serving(self.folder, self.port, **self.options))

    def start_worker(self, name: str) -> None:
        self.log = self.folder / f"{name}.log"
        worker = running("worker", log=self.log, data_dir=self.folder / name, **self.options)
        self.worker = self.stack.enter_context(worker)

    def replace_part(self, end: Callable[[int], None]) -> None:
        """Wait for the successor, so that no later fault aims at a process that is gone."""
        pid = pid_of(self.log)
        end(pid)
        wait_for(lambda: pid_of(self.log) != pid)

    def kill_part(self) -> None:
        self.replace_part(lambda pid: os.kill(pid, signal.SIGKILL))

    def kill_worker(self) -> None:
        def end(pid: int) -> None:
            os.kill(pid, signal.SIGKILL)
            self.worker.kill()
            self.start_worker("hurt")

        self.replace_part(end)

    def kill_api(self) -> None:
        pid = pid_of(self.log)
        self.api.process.kill()
        self.api.process.wait()
        self.start_api()
        wait_for(lambda: self.settings.broker_url or pid_of(self.log) != pid)

    def freeze_part(self) -> None:
        pid = pid_of(self.log)
        os.kill(pid, signal.SIGSTOP)
        time.sleep(3 * LEASE_SECONDS)
        os.kill(pid, signal.SIGCONT)

    def deliver_twice(self) -> None:
        broker.wake(self.settings, "heavy", 10)

    def wipe_redis(self) -> None:
        with redis.from_url(self.redis.url) as connection:
            connection.flushall()

    def stop_redis(self) -> None:
        self.redis.stop()
        time.sleep(LEASE_SECONDS)
        self.redis.start()

    def crash_postgres(self) -> None:
        self.postgres.stop()
        time.sleep(2 * LEASE_SECONDS)
        self.postgres.start()


@stamina.retry(on=WolfcastError, attempts=None, timeout=120)
def import_until_acknowledged(client: Client, station: str) -> None:
    first = date(1960, 1, 1)
    rows = [{"date": first + timedelta(day), "pm25": 9} for day in range(ROWS_PER_IMPORT)]
    client.add_observations(rows, station=station)


def soak(site: Site, client: Client, jobs: int, generator: random.Random) -> Counter[str]:
    """How many of each outcome there were."""
    stations, observations = network()
    client.add_stations(stations)
    client.add_observations(observations)
    database = Database(site.settings)

    def submit(number: int) -> Job:
        return client.optimize(**SEARCH, stations=list(stations["station"]), seed=number % SEEDS)

    expected = [weights(database, client.wait(submit(seed))) for seed in range(SEEDS)]
    counts: Counter[str] = Counter()
    for first in range(0, jobs, 2):
        pair = {number: submit(number) for number in range(first, min(first + 2, jobs))}
        fault = generator.choice(site.faults)
        time.sleep(generator.uniform(0, 2))
        with ThreadPoolExecutor(1) as pool:
            upload = pool.submit(import_until_acknowledged, client, f"extra-{first}")
            time.sleep(generator.uniform(0, 0.3))
            fault()
            upload.result()
        counts[f"fault: {fault.__name__}"] += 1
        whole = len(client.observations(f"extra-{first}")) == ROWS_PER_IMPORT
        counts["imports whole" if whole else "WRONG: imports not whole"] += 1
        for number, job in pair.items():
            with suppress(WolfcastError, TimeoutError):
                client.wait(job, timeout=180)
            same = weights(database, job) == expected[number % SEEDS]
            outcome = "jobs with one identical version" if same else f"WRONG: job {job['id']}"
            counts[outcome] += 1
            print(number, fault.__name__, client.job(job)["state"], outcome, file=sys.stderr)
    if len(client.models()) != SEEDS + jobs:
        counts["WRONG: the number of versions"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embedded", action="store_true", help="SQLite and no Redis")
    arguments = parser.parse_args()
    stamina.instrumentation.set_on_retry_hooks([])
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wolfcast-soak-")))
        site = Site(stack, folder, arguments.embedded)
        client = stack.enter_context(Client(site.api.url))
        counts = soak(site, client, arguments.jobs, random.Random(arguments.seed))
    for outcome, count in sorted(counts.items()):
        print(f"{count:5} {outcome}")
    sys.exit(any(outcome.startswith("WRONG") for outcome in counts))


if __name__ == "__main__":
    main()
