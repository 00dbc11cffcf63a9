"""Stations and links over HTTP."""

from urllib.parse import quote

import pytest

from tests.support.observations import add_site, batch, days, put

DAY = "2024-01-10"


@pytest.mark.both_stores
def test_ids_stay_text(client):
    names = ["0101", "101", "MT/SPO 4?#%", "万寿西宫", "a'; --"]
    saved = client.post("/stations", json=[{"station": name} for name in names]).json()
    assert saved["added"] == 5
    for name in names:
        assert client.get(f"/stations/{quote(name, safe='')}").json()["station"] == name
    first = client.get("/stations?limit=3").json()
    rest = client.get("/stations", params={"cursor": first["next"]}).json()
    assert [item["station"] for item in first["items"] + rest["items"]] == sorted(names)
    assert client.get("/stations/%00").status_code == 404


@pytest.mark.both_stores
def test_an_edit_erases_nothing_and_the_zone_follows_coordinates_until_stated(client):
    def edit(**fields):
        return client.post("/stations", json={"station": "A", **fields}).json()["items"][0]

    assert edit(name="Park", latitude=35.7, longitude=51.4)["timezone"] == "Asia/Tehran"
    moved = edit(latitude=28.6, longitude=77.2)
    assert (moved["name"], moved["timezone"]) == ("Park", "Asia/Kolkata")
    edit(timezone="Asia/Dubai")
    assert edit(latitude=35.7, longitude=51.4)["timezone"] == "Asia/Dubai"


@pytest.mark.parametrize(
    "fields", [{"latitude": 116.4, "longitude": 39.9}, {"timezone": "Mars/Olympus"}]
)
def test_one_bad_station_stores_none(client, fields):
    reply = client.post("/stations", json=[{"station": "A"}, {"station": "B", **fields}])
    assert reply.status_code == 422
    assert client.get("/stations").json()["items"] == []


def test_coverage_counts_each_variable(client, database):
    put(database, batch(DAY, 200, pm25=1.0), batch("2024-02-01", 50, sea_level_pressure=1000.0))
    station = client.get("/stations/A").json()
    assert (station["first_date"], station["last_date"]) == (DAY, "2024-07-27")
    assert station["coverage"]["pressure"] == {
        "first_date": "2024-02-01",
        "last_date": "2024-03-21",
        "days": 50,
        "share": 0.25,
    }
    assert ",2024-07-27,200,0," in client.get("/stations?format=csv").text


@pytest.mark.both_stores
def test_a_removed_station_takes_its_values_with_it(client, database):
    rows = batch([DAY, DAY], station=["A", "B"], pm25=1.0)
    put(database, rows)
    assert client.delete("/stations/A").status_code == 204
    assert client.delete("/stations/A").status_code == 404
    assert [item["station"] for item in client.get("/observations").json()["items"]] == ["B"]
    assert put(database, rows).added == 1


@pytest.mark.both_stores
def test_a_user_sees_and_overrides_links(client, database):
    add_site(database, latitude=40.0, longitude=116.0)
    for name, north in [("near", 40.1), ("far", 41.0)]:
        add_site(database, name, role="weather", latitude=north, longitude=116.0)
        put(database, batch(DAY, station=name, temperature=north))
    (link,) = client.get("/links").json()["items"]
    assert (link["site"], round(link["distance_km"]), link["chosen"]) == ("near", 11, False)
    assert client.get("/stations/A").json()["links"] == [link]
    assert len(client.get("/stations?role=weather").json()["items"]) == 2

    choice = {"station": "A", "kind": "weather"}
    client.put("/links", json=choice | {"site": "far"})
    assert days(database, "temperature") == {DAY: 41}
    client.put("/links", json=choice | {"site": None})
    assert days(database, "temperature") == {}
    assert client.delete("/links", params=choice).status_code == 204
    assert days(database, "temperature") == {DAY: 40.1}
    assert client.put("/links", json=choice | {"station": "far", "site": "A"}).status_code == 422
