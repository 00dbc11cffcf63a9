"""Default jobs on a city's network, on all cores."""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import Figure, timed, under
from wolfcast.client import Client

# algorithm -> the seconds that it may take
_LIMITS = {"auto": 180, "mgwo-dbn": 120, "bgwo-dnn": 120}


def measure(bench: Bench) -> Iterator[Figure]:
    with bench.deployment("beijing") as site, site.workers():
        for algorithm, limit in _LIMITS.items():
            seconds, _ = timed(_train, site.client, algorithm)
            yield under(f"The default PM10 job on beijing, `{algorithm}`", seconds, limit)
        bench.keep(site.client, "beijing", "pm10")


def _train(client: Client, algorithm: str) -> None:
    client.wait(client.optimize("pm10", algorithm))
