"""Import italy over HTTP, against pandas; then import and export many times as much."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from benchmarks.service import data_folder
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import Figure, duration, faster, peak_megabytes, timed, within
from wolfcast.client import Client

_COPIES = 10


def measure(bench: Bench) -> Iterator[Figure]:
    file = data_folder("italy") / "observations.csv.gz"
    peer = bench.peer("pandas_load", file=str(file), url=bench.postgres.create_database())
    with bench.deployment() as site:
        once, report = timed(site.client.add_observations, file)
        yield faster(f"Import italy, {report['added']:,} rows; pandas", once, peer["seconds"], 3)
        exported = _export(site.client, report["added"])
        memory = peak_megabytes(site.api.process.pid)
        yield Figure("… export it; the API's peak", f"{duration(exported)}; {memory:,.0f} MB")
    with bench.deployment() as site:
        seconds, report = timed(site.client.add_observations, _copies(file, site.folder))
        yield _growth(f"… import {_COPIES} times as many stations", seconds, once)
        yield _growth("… export them", _export(site.client, report["added"]), exported)
        yield within("… the API's peak", peak_megabytes(site.api.process.pid), 1000)


def _copies(file: Path, folder: Path) -> Path:
    """The same rows again and again, under other stations' names."""
    header, _, rows = gzip.decompress(file.read_bytes()).partition(b"\n")
    with (larger := folder / "copies.csv").open("wb") as output:
        output.write(header + b"\n")
        for copy in range(_COPIES):
            output.write(rows.replace(b"IT", b"I%d" % copy))
    return larger


def _export(client: Client, rows: int) -> float:
    def lines() -> int:
        with client.connection.stream("GET", "/observations", {"format": "csv"}) as response:
            return sum(chunk.count(b"\n") for chunk in response.iter_bytes())

    seconds, count = timed(lines)
    if count != rows + 1:
        raise SystemExit(f"{rows} rows went in, and {count - 1} came out.")
    return seconds


def _growth(work: str, seconds: float, once: float) -> Figure:
    ratio = seconds / once
    target = f"{_COPIES}× at most"
    return Figure(work, duration(seconds), "", f"{ratio:.1f}× the time", target, ratio <= _COPIES)
