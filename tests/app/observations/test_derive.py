"""How readings make a day."""

import numpy as np
import pandas as pd
import pytest

from tests.support.observations import add_site, batch, days, panel, put
from wolfcast.errors import InvalidError

DAY = "2024-01-10"


@pytest.mark.parametrize(("hours", "enough"), [(1, 18), (3, 6), (0.25, 72), (6, 3)])
def test_a_day_needs_three_quarters(database, hours, enough):
    put(database, batch(DAY, enough, hours=hours, pm25=np.arange(enough, dtype=float)))
    put(database, batch("2024-01-11", enough - 1, hours=hours, pm25=5.0))
    assert days(database) == {DAY: (enough - 1) / 2}


def test_three_hourly_readings_in_an_hourly_file_make_a_day_but_no_rain_total(database):
    stamps = list(pd.date_range(DAY, periods=6, freq="3h"))
    put(database, batch(stamps, hours=1, temperature=4.0, precipitation=1.0))
    assert days(database, "temperature") == {DAY: 4}
    assert days(database, "precipitation") == {}


def test_readings_that_overlap_do_not_count_twice(database):
    put(database, batch(list(pd.date_range(DAY, periods=24, freq="15min")), hours=1, pm25=9.0))
    assert days(database) == {}


def test_hours_from_two_imports_complete_a_day_and_show_before_it_is(database):
    put(database, batch(DAY, 12, hours=1, pm25=10.0))
    early = panel(database, hourly=True)
    assert early.daily == {}
    np.testing.assert_array_equal(early.hourly["pm25"][0, 0], [10] * 12 + [np.nan] * 12)
    put(database, batch(f"{DAY} 12:00", 12, hours=1, pm25=20.0))
    assert days(database) == {DAY: 15}


def test_each_variable_has_its_statistic(database):
    weather = {
        "temperature": np.arange(24.0),
        "precipitation": 0.5,
        "wind_speed": [3.0, 4.0] * 12,
        "wind_direction": [0.0, 270.0] * 12,
    }
    put(database, batch(DAY, 24, hours=1, **weather))
    found = {name: float(values[0, 0]) for name, values in panel(database).daily.items()}
    assert found == pytest.approx(
        {
            "temperature": 11.5,
            "temperature_min": 0,
            "temperature_max": 23,
            "precipitation": 12,
            "wind_speed": 3.5,
            "wind_speed_max": 4,
            "wind_direction": 360 - np.degrees(np.arctan2(4, 3)),
        }
    )


def test_one_retrieval_makes_a_day_of_aod(database):
    add_site(database, timezone="Asia/Taipei")
    stamps = [f"{DAY} 02:10", f"{DAY} 05:40", f"{DAY} 23:30"]
    put(database, batch(stamps, hours=0, clock="utc", aod=[0.2, 0.4, 0.7]))
    assert days(database, "aod") == {DAY: 0.3, "2024-01-11": 0.7}


def test_humidity_and_dew_point_follow_from_each_other(database):
    missing = np.nan
    given = {"humidity": [50, missing, 80, 0], "dew_point": [missing, 9.261, 1, missing]}
    put(database, batch(DAY, 4, temperature=20.0, **given))
    assert list(days(database, "dew_point").values()) == pytest.approx([9.26, 9.26, 1], abs=0.01)
    assert list(days(database, "humidity").values()) == pytest.approx([50, 50, 80, 0], abs=0.01)


@pytest.mark.parametrize(
    ("zone", "first"),
    [
        ("Europe/Rome", "2023-03-25"),
        ("Europe/Rome", "2023-10-28"),
        ("America/Santiago", "2023-03-31"),
        ("America/Santiago", "2023-08-31"),
        ("Asia/Kolkata", "2023-10-28"),
        ("Australia/Adelaide", "2023-03-31"),
    ],
)
def test_a_day_is_the_same_on_either_clock(database, zone, first):
    stamps = pd.date_range(first, pd.Timestamp(first) + pd.Timedelta("4D"), freq="h", tz=zone)[:-1]
    values = np.random.default_rng(0).integers(0, 99, len(stamps)).astype(float)
    local, utc = list(stamps.tz_localize(None)), list(stamps.tz_convert(None))
    for station in "AB":
        add_site(database, station, timezone=zone)
    put(database, batch(local, hours=1, pm25=values))
    put(database, batch(utc, hours=1, station="B", clock="utc", pm25=values))
    expected = pd.Series(values).groupby(stamps.strftime("%Y-%m-%d")).mean().to_dict()
    assert days(database) == days(database, station="B") == pytest.approx(expected, abs=1e-3)
    assert put(database, batch(utc, hours=1, clock="utc", pm25=values)).unchanged == len(values)


def test_utc_is_refused_where_the_local_day_is_unknown(database):
    with pytest.raises(InvalidError, match="time zone or coordinates"):
        put(database, batch(DAY, station="B", pm25=1.0), batch(DAY, hours=1, clock="utc", pm25=1.0))
    assert panel(database).stations.names == ()


@pytest.mark.both_stores
def test_a_new_zone_moves_utc_readings_to_other_days(database):
    add_site(database, timezone="UTC")
    # The store's blocks of days meet at this midnight.
    put(database, batch("2024-04-26 16:00", 24, hours=1, clock="utc", pm25=7.0))
    assert days(database) == {}
    add_site(database, timezone="Asia/Shanghai")
    assert days(database) == {"2024-04-27": 7}
    add_site(database, timezone="Pacific/Honolulu")
    assert days(database) == {"2024-04-26": 7}
