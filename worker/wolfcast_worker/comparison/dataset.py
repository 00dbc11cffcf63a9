"""The rows that every algorithm of a comparison reads."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wolfcast.errors import InvalidError
from wolfcast.inference.panel import Floats, Indices, Panel
from wolfcast.inference.snapshot import fingerprint, pack_arrays, unpack_arrays
from wolfcast.jobs.compare_request import CompareRequest
from wolfcast_worker.evaluation.seasons import seasons_of
from wolfcast_worker.training.examples import satellite_rows

_ARRAYS = ("x", "y", "station", "day")


@dataclass(frozen=True)
class Dataset:
    """One row for each measured day at a station. No input reads PM, so any split is fair."""

    x: Floats
    y: Floats
    station: Indices
    # Days since 1970.
    day: Indices
    features: list[str]
    stations: list[str]
    fingerprint: str
    sources: list[str]
    # The AQI standard whose categories are scored.
    standard: str

    @classmethod
    def of(cls, panel: Panel, request: CompareRequest, standard: str) -> Self:
        seen = satellite_rows(panel, request.pollutant, request.preset, request.network)
        if not seen.day.size:
            raise InvalidError(
                "no_inputs",
                f"No day with a measured {request.pollutant} has AOD or weather. Import some.",
            )
        measuring, station = np.unique(seen.station, return_inverse=True)
        return cls(
            seen.rows.x,
            seen.rows.y.astype(np.float32),
            station,
            seen.day + np.datetime64(panel.start).astype(np.int64),
            list(seen.features),
            [panel.stations.names[number] for number in measuring],
            fingerprint(panel),
            sorted({source for sources in panel.sources.values() for source in sources}),
            standard,
        )

    @cached_property
    def dates(self) -> NDArray[np.datetime64]:
        return self.day.astype("datetime64[D]")

    @cached_property
    def seasons(self) -> NDArray[np.str_]:
        return seasons_of(self.dates)

    def describe(self) -> dict[str, Any]:
        return {
            "rows": self.y.size,
            "stations": self.stations,
            "first_day": str(self.dates.min()),
            "last_day": str(self.dates.max()),
            "inputs": self.features,
            "sources": self.sources,
            "standard": self.standard,
            "fingerprint": self.fingerprint,
        }

    def to_bytes(self) -> bytes:
        described = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: described.pop(name) for name in _ARRAYS}
        return pack_arrays(described, arrays)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        described, arrays = unpack_arrays(stored)
        return cls(**described, **arrays)
