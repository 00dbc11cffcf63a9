"""A national network: the default job on italy, then a year and a map from an empty cache."""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import Figure, peak_megabytes, timed, under, within
from benchmarks.speed.networks import ITALY


def measure(bench: Bench) -> Iterator[Figure]:
    with bench.deployment("italy") as site:
        client = site.client
        with site.workers() as (worker,):
            seconds, _ = timed(lambda: client.wait(client.optimize("pm10")))
            yield under("The default PM10 job on italy", seconds, 900)
            yield within("… the worker's peak", peak_megabytes(worker), 4000)
        bench.keep(client, "italy", "pm10")
        year = {"start": f"{ITALY.year}-01-01", "end": f"{ITALY.year}-12-31"}
        seconds, body = timed(client.download, "/predict/series", **year, format="csv")
        yield under(f"… a year for all stations, {len(body.splitlines()) - 1:,} rows", seconds, 5)
        seconds, _ = timed(client.download, "/predict/grid", bbox=ITALY.bbox, date=ITALY.day)
        yield under("… a 100 × 100 grid as GeoJSON", seconds, 1)
