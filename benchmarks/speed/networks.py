"""The small and the large network that routes and commands are timed on."""

from typing import NamedTuple


class Network(NamedTuple):
    data_set: str
    station: str
    latitude: float
    longitude: float
    bbox: str
    # A whole year of its data, and the day after they end.
    year: int
    tomorrow: str

    @property
    def day(self) -> str:
        return f"{self.year}-12-15"


BEIJING = Network("beijing", "1001A", 39.9, 116.4, "116.0,39.6,116.8,40.4", 2015, "2017-03-01")
ITALY = Network("italy", "IT0187A", 45.0, 10.0, "6.6,36.6,18.6,47.1", 2019, "2021-01-01")
