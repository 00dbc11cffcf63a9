"""A made-up monitoring network, whose pollution follows its weather as a real one's does."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from wolfcast.inference.panel import Doubles

# A stretch of the North China Plain, where both the seasons and the haze are strong.
_LATITUDE, _LONGITUDE, _TIMEZONE = 37.6, 115.6, "Asia/Shanghai"
_SITES = ("Centre", "Ring Road", "Park", "Steelworks", "Airport", "Farmland", "Campus", "Hills")
_EMISSIONS = (1.1, 1.25, 0.9, 1.45, 0.95, 0.75, 1.0, 0.6)


def simulate(
    stations: int = 6, days: int = 730, seed: int = 0, end: date | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Stations SIM01, SIM02, ... and their daily observations up to `end`, or else yesterday.

    AOD is absent on about half of the days, and each monitor has a few short outages.
    """
    rng = np.random.default_rng(seed)
    end = end or _yesterday()
    dates = pd.date_range(end=end, periods=days)
    sites = _sites(stations, rng)
    # 1 in mid-January and -1 in mid-July.
    winter = np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365.25)
    weather = _weather(winter, sites["elevation_m"].to_numpy(dtype=float), rng)
    values = _pollution(winter, weather, rng) | weather
    index = pd.MultiIndex.from_product(
        [sites["station"], dates.strftime("%Y-%m-%d")], names=["station", "date"]
    )
    columns = {
        name: value.ravel().round(3 if name == "aod" else 1) for name, value in values.items()
    }
    return sites, pd.DataFrame(columns, index).reset_index()


def _yesterday() -> date:
    """The last day that is over both here and at the stations."""
    now = datetime.now(UTC)
    return min(now.astimezone().date(), now.astimezone(ZoneInfo(_TIMEZONE)).date()) - timedelta(1)


def _sites(count: int, rng: np.random.Generator) -> pd.DataFrame:
    order = np.arange(count)
    # A sunflower spiral spreads any number of stations evenly, some 12 km apart.
    radius, angle = 0.08 * np.sqrt(order + 0.3), 2.4 * order
    return pd.DataFrame(
        {
            "station": [f"SIM{number + 1:02}" for number in order],
            "name": [f"Simulated {_SITES[number % len(_SITES)]}" for number in order],
            "latitude": (_LATITUDE + radius * np.sin(angle)).round(4),
            "longitude": (_LONGITUDE + 1.26 * radius * np.cos(angle)).round(4),
            "elevation_m": rng.integers(20, 120, count),
            "timezone": _TIMEZONE,
        }
    )


def _spells(shape: tuple[int, ...], memory: float, rng: np.random.Generator) -> Doubles:
    """Noise of unit variance in which each day keeps `memory` of the day before."""
    noise = rng.standard_normal(shape)
    for day in range(1, shape[-1]):
        noise[..., day] = memory * noise[..., day - 1] + np.sqrt(1 - memory**2) * noise[..., day]
    return noise


def _weather(winter: Doubles, elevation: Doubles, rng: np.random.Generator) -> dict[str, Doubles]:
    """Variable -> [station, day]. Fronts bring cold, dry wind from the north-west."""
    days = len(winter)
    front, damp, warm, gust, shower = _spells((5, days), 0.6, rng)
    height = elevation[:, None]

    def local(spread: float) -> Doubles:
        return rng.normal(0, spread, (len(elevation), days))

    temperature = 13 - 15 * winter - 2 * front + 2 * warm - 0.0065 * height + local(0.4)
    humidity = np.clip(58 - 10 * winter - 9 * front + 12 * damp + local(3), 10, 100)
    wind = 2.3 * np.exp(0.35 * front + 0.2 * gust + local(0.1))
    swing = 8 - humidity / 18
    return {
        "temperature": temperature,
        "temperature_min": temperature - swing,
        "temperature_max": temperature + swing,
        "pressure": 1016 + 11 * winter + 4 * front - 0.12 * height + local(0.3),
        "humidity": humidity,
        "precipitation": np.maximum(humidity + 6 * shower - 74, 0) * np.exp(local(0.3)) * 0.6,
        "wind_speed": wind,
        "wind_direction": (245 + 80 * np.tanh(front) + 25 * gust + local(12)) % 360,
        "boundary_layer_height": (650 - 280 * winter) * np.exp(0.25 * front + local(0.12)),
    }


def _pollution(
    winter: Doubles, weather: dict[str, Doubles], rng: np.random.Generator
) -> dict[str, Doubles]:
    """A box of air that emissions fill, and that wind, mixing and rain empty."""
    wind, humidity = weather["wind_speed"], weather["humidity"]
    mixing = weather["boundary_layer_height"] / 650
    stations, days = shape = wind.shape
    emissions = np.resize(_EMISSIONS, stations)[:, None] * (1 + 0.15 * winter)
    emissions = emissions * np.exp(
        0.2 * _spells((days,), 0.7, rng) + 0.1 * _spells(shape, 0.8, rng)
    )
    pm25 = 30 * emissions * (0.5 + humidity / 100) / np.sqrt(mixing * wind / 2.3)
    kept = 0.8 * np.exp(-0.25 * wind - 0.12 * weather["precipitation"])
    for day in range(1, days):
        pm25[:, day] += kept[:, day] * pm25[:, day - 1]
    dust = 14 * wind**0.8 * (1.3 - humidity / 100) * np.exp(0.4 * _spells((days,), 0.5, rng))
    # A satellite sees the whole mixed layer, and particles swell in damp air.
    aod = 0.06 + 0.0075 * pm25 * mixing / (1 - humidity / 115) ** 0.5
    cloudy = humidity + rng.normal(0, 18, days) + rng.normal(0, 5, shape) > 58
    down = _spells(shape, 0.85, rng) > 1.9
    # Recent days stay whole, so that there is always something to forecast from.
    down[:, -3:] = False

    def measured(true: Doubles, error: float, absent: np.ndarray) -> Doubles:
        return np.where(absent, np.nan, true * np.exp(rng.normal(0, error, shape)))

    return {
        "pm25": measured(pm25, 0.07, down),
        "pm10": measured(1.3 * pm25 + dust, 0.07, down),
        "aod": measured(aod, 0.15, cloudy),
    }
