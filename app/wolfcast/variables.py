"""The glossary of variables: names, units, and how readings make a day."""

from typing import Literal, NamedTuple

Pollutant = Literal["pm25", "pm10"]
Daily = Literal["mean", "minimum", "maximum", "sum", "vector"]


class Variable(NamedTuple):
    """A variable's unit, its daily statistic, and the range outside which it is impossible."""

    unit: str
    daily: Daily
    lowest: float
    highest: float


VARIABLES: dict[str, Variable] = {
    # Monitors drift a little below zero in clean air, and dust storms pass 5,000.
    "pm25": Variable("µg/m³", "mean", -20, 10_000),
    "pm10": Variable("µg/m³", "mean", -20, 20_000),
    "aod": Variable("", "mean", -0.1, 10),
    "temperature": Variable("°C", "mean", -90, 60),
    "temperature_min": Variable("°C", "minimum", -90, 60),
    "temperature_max": Variable("°C", "maximum", -90, 60),
    "dew_point": Variable("°C", "mean", -100, 40),
    "pressure": Variable("hPa", "mean", 300, 1100),
    "humidity": Variable("%", "mean", 0, 105),
    "precipitation": Variable("mm", "sum", 0, 2000),
    "visibility": Variable("km", "mean", 0, 400),
    "wind_speed": Variable("m/s", "mean", 0, 115),
    "wind_speed_max": Variable("m/s", "maximum", 0, 115),
    "wind_direction": Variable("°", "vector", 0, 360),
    "boundary_layer_height": Variable("m", "mean", 0, 10_000),
}

POLLUTANTS: tuple[Pollutant, ...] = ("pm25", "pm10")
WEATHER = tuple(name for name in VARIABLES if name not in (*POLLUTANTS, "aod"))
