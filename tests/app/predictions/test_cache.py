import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from threading import Event

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient

from tests.support.asking import ask
from tests.support.servers import wait_for
from tests.support.trained import END, network, serve, upload
from wolfcast.api.application import create_app
from wolfcast.predictions import tiling
from wolfcast.predictions.cache import Cache
from wolfcast.predictions.choice import Options
from wolfcast.predictions.memo import Memo, NotCachedError

DAY = "2024-12-10"


@pytest.mark.both_stores
def test_an_import_shows_in_the_next_answer_and_soon_in_another_process(served, settings):
    with TestClient(create_app(settings), base_url="http://localhost") as other:
        before = ask(served, DAY)
        assert ask(other, DAY) == before
        upload(served, observations=network()[1].query(f"date == '{DAY}'").assign(pm25=500))
        after = ask(served, DAY)
        assert after["observed"] == 500
        assert after["value"] > before["value"]
        wait_for(lambda: ask(other, DAY) == after)
        other.app.state.database.engine.dispose()


def test_once_cached_only_the_revision_is_ever_queried(served):
    ask(served, DAY)
    statements = []
    engine = served.app.state.database.engine
    sa.event.listen(engine, "before_cursor_execute", lambda *event: statements.append(event[2]))
    ask(served, DAY, "SIM03", threshold=20)
    assert all("FROM revision" in statement for statement in statements)


def test_a_block_outlives_only_the_changes_that_it_cannot_see(served, monkeypatch):
    monkeypatch.setattr(tiling, "BLOCK_CELLS", 4 * 50)

    def block():
        view = served.app.state.predictions.view()
        return view.block(view.predictors("pm25", None)[0], Options(), date(2024, 8, 1))

    before, days = block(), network()[1]
    upload(served, observations=days.query(f"date == '{DAY}'").assign(pm25=500))
    assert block() is before
    upload(served, observations=days.query("date == '2024-05-01'").assign(pm25=500))
    assert block() is not before


def test_a_block_beyond_an_import_s_reach_is_kept_without_a_query(served, monkeypatch):
    monkeypatch.setattr(tiling, "BLOCK_CELLS", 4 * 50)

    def block(day, wait):
        view = served.app.state.predictions.view()
        return view.block(view.predictors("pm25", None)[0], Options(), day, wait=wait)

    early, late = date(2024, 8, 1), date.fromisoformat(DAY)
    before, _ = block(early, True), block(late, True)
    upload(served, observations=network()[1].query(f"date == '{DAY}'").assign(pm25=500))
    assert block(early, False) is before
    with pytest.raises(NotCachedError):
        block(late, False)
    far = {"station": "far", "latitude": -30, "longitude": 20}
    for path, row in [
        ("/stations", far),
        ("/observations", far | {"date": "2024-07-01", "pm25": 9}),
    ]:
        served.post(path, json=row).raise_for_status()
        assert block(early, False) is before


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_the_cache_answers_as_an_empty_one(served, monkeypatch, seed):
    monkeypatch.setattr(tiling, "BLOCK_CELLS", 4 * 50)
    draw, stations = random.Random(seed), network()[0]
    near = {name: float(stations[name].iloc[0]) + 0.01 for name in ("latitude", "longitude")}
    asked = [
        (Options(kind=kind), END - timedelta(ago)) for kind in (None, "fill") for ago in (0, 70)
    ]

    def cells(cache):
        view = cache.view()
        (predictor,) = view.predictors("pm25", None)
        return [view.block(predictor, *each).cells.tobytes() for each in asked]

    def change():
        site = draw.choice(["SIM01", "SIM02", "mast"])
        day = str(END - timedelta(draw.choice([-3, 0, 40, 69, 70, 100])))
        value = {draw.choice(["pm25", "humidity", "aod"]): draw.uniform(1, 3)}
        row = {"station": site, "date": day} | value
        path, body = draw.choice(
            [
                *[("/observations", row)] * 3,
                ("/stations", {"station": site, "elevation_m": draw.randrange(900)} | near),
                ("/invalidations", {"station": "SIM01", "start": day, "end": day}),
            ]
        )
        served.post(path, json=body).raise_for_status()

    for _ in range(8):
        for _ in range(draw.choice([1, 1, 2])):
            change()
        assert cells(served.app.state.predictions) == cells(Cache(served.app.state.database))


def test_a_view_ends_at_the_next_midnight_of_any_station(served):
    predictions = served.app.state.predictions
    view = predictions.view()
    assert 0 < view.expires - time.time() <= 16 * 3600
    assert view.expires % 86400 in (0, 16 * 3600)
    view.expires = time.time()
    assert predictions.view() is not view


def test_an_entry_is_computed_once_for_all_who_ask():
    memo, started, finish, calls = Memo(2), Event(), Event(), []

    def make():
        calls.append(1)
        started.set()
        finish.wait()
        return "value"

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(memo.get, "key", make) for _ in range(4)]
        started.wait()
        with pytest.raises(NotCachedError):
            memo.get("key", make, wait=False)
        finish.set()
    assert [asker.result() for asker in askers] == ["value"] * 4
    assert len(calls) == 1


def test_the_least_recently_used_entry_and_any_failure_are_dropped():
    memo = Memo(2)
    for key in "abac":
        memo.get(key, key.upper)
    assert memo.get("a", str, wait=False) == "A"
    assert memo.get("b", lambda: "anew") == "anew"
    with pytest.raises(ZeroDivisionError):
        memo.get("d", lambda: 1 / 0)
    assert memo.get("d", lambda: "mended") == "mended"


def test_warming_readies_the_latest_days_and_needs_no_model(client):
    cache = client.app.state.predictions
    cache.warm()
    serve(client)
    cache.warm()
    view = cache.view()
    (predictor,) = view.predictors(None, None, wait=False)
    for day in (END, END + timedelta(7)):
        assert not view.block(predictor, Options(), day, wait=False).unanswered.all()
