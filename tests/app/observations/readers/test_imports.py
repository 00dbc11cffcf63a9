"""Readers and the store together: from a publisher's stamps to a station's days."""

import pandas as pd
import pytest

from tests.support.formats import OPTIONS, TEXTS

# The local day on which Rome's clocks go back has 25 hours.
HOURS = pd.date_range("2023-10-28", "2023-10-31", freq="h", tz="Europe/Rome", inclusive="left")
LATER = HOURS + pd.Timedelta(hours=1)
EEA_HEADER = (
    "AirQualityStationEoICode,AirPollutant,DatetimeBegin,DatetimeEnd,Validity,Concentration"
)
STAMPED = {
    "local start": ("station,time,pm25", [f"A,{hour:%Y-%m-%d %H:%M}" for hour in HOURS]),
    "utc start": (
        "station,time (UTC),pm25",
        [f"A,{h:%Y-%m-%d %H:%M}" for h in HOURS.tz_convert("UTC")],
    ),
    "openaq end": (
        "location_id,sensors_id,parameter,datetime,value",
        [f"A,1,pm25,{hour.isoformat()}" for hour in LATER],
    ),
    "eea": (
        EEA_HEADER,
        [f"A,PM2.5,{h},{h + pd.Timedelta(hours=1)},1" for h in HOURS.tz_convert("Etc/GMT-1")],
    ),
}


@pytest.mark.parametrize("stamped", STAMPED)
def test_a_day_has_one_mean_however_its_hours_are_stamped(client, stamped):
    header, rows = STAMPED[stamped]
    client.post("/stations", json={"station": "A", "timezone": "Europe/Rome"})
    body = "\n".join([header, *(f"{row},{value}" for value, row in enumerate(rows))])
    assert client.post("/observations", content=body).json()["rejected"] == 0
    days = client.get("/observations", params={"station": "A"}).json()["items"]
    assert [day["pm25"] for day in days] == [11.5, 36, 60.5]


def test_every_format_can_be_stored(client):
    for name, text in TEXTS.items():
        reply = client.post("/observations", content=text, params=OPTIONS.get(name))
        assert reply.is_success, (name, reply.text)
        report = reply.json()
        assert report["format"] == name.split()[0]
        assert report["added"] or report["new_stations"], name
