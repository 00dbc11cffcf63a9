"""A compare job and an optimize job on two one-thread workers, against one such worker."""

from collections.abc import Callable, Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import Figure, faster, timed
from wolfcast.client import Client
from wolfcast.client.replies import Job

_TARGET = 1.7


def measure(bench: Bench) -> Iterator[Figure]:
    large = "italy" if bench.full else "beijing"

    def seconds(data_set: str, workers: int, submit: Callable[[Client], Job]) -> float:
        with bench.deployment(data_set) as site, site.workers(workers, threads=1):
            taken, job = timed(lambda: site.client.wait(submit(site.client)))
            if job["kind"] == "optimize":
                bench.keep(site.client, data_set, "pm25")
            return taken

    for work, data_set, submit in (
        ("Compare three algorithms in four folds", "beijing", _compare),
        ("A default job", large, lambda client: client.optimize("pm25")),
    ):
        two, one = (seconds(data_set, workers, submit) for workers in (2, 1))
        yield faster(f"{work}, {data_set}: two workers; one", two, one, _TARGET)


def _compare(client: Client) -> Job:
    algorithms = ["mgwo-dbn", "bgwo-dnn", "lightgbm"]
    return client.compare("pm25", algorithms, split="rolling-origin", folds=4)
