"""Faults that strike the API's own processes. Those of jobs are in tests/worker/jobs."""

import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from tests.support.asking import ask, pages, problem
from tests.support.servers import Postgres, wait_for
from tests.support.stores import restore_kept
from tests.support.trained import END
from wolfcast.demo.launch import serving
from wolfcast.settings import Settings
from wolfcast.store.database import Database

ROW = {"station": "A", "date": "2020-01-01", "pm25": 12}
# More than SQLite's cache holds, so that it writes to the disk before it commits.
ROWS = 90_000
LARGE = "station,date,pm25,pm10,no2,o3,humidity\n" + "".join(
    f"S{n // 5040},{2001 + n // 336 % 15}-{1 + n // 28 % 12:02}-{1 + n % 28:02},1,2,3,4,5\n"
    for n in range(ROWS)
)
# Each keeps an import waiting at its last statement, with its rows written but not committed.
STALL = {
    "sqlite": [
        "CREATE VIEW endless AS WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT 1 FROM n) "
        "SELECT x FROM n",
        "CREATE TRIGGER stall AFTER UPDATE ON imports BEGIN SELECT count(*) FROM endless; END",
    ],
    "postgres": [
        "CREATE RULE stall AS ON UPDATE TO imports DO ALSO SELECT pg_advisory_xact_lock(1)"
    ],
}


@contextmanager
def api(folder, **settings):
    """A process with no worker, and a client that gives up on a reply that is not prompt."""
    with (
        serving(folder, **settings) as service,
        httpx.Client(base_url=service.url, trust_env=False, timeout=30) as http,
    ):
        yield service.process, http


@pytest.mark.both_stores
def test_an_import_whose_process_is_killed_leaves_nothing_and_can_be_sent_again(
    client, database, settings, store, redis_url
):
    url = settings.database_url and settings.database_url.get_secret_value()
    log = settings.data_dir / "wolfcast.sqlite-wal"
    with (
        api(settings.data_dir, database_url=url, broker_url=redis_url) as (process, http),
        database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection,
        ThreadPoolExecutor() as pool,
    ):
        run = connection.exec_driver_sql
        assert http.post("/observations", json=ROW).json()["added"] == 1
        for statement in STALL[store]:
            run(statement)
        if url:
            run("SELECT pg_advisory_lock(1)")
        size = 0 if url else log.stat().st_size
        sending = pool.submit(http.post, "/observations", content=LARGE)
        if url:
            wait_for(lambda: run("SELECT 1 FROM pg_locks WHERE NOT granted").first())
        else:
            wait_for(lambda: log.stat().st_size > size)
        process.kill()
        assert isinstance(sending.exception(), httpx.TransportError)
        if url:
            run("SELECT pg_advisory_unlock(1)")
        run("DROP RULE stall ON imports" if url else "DROP TRIGGER stall")

    assert [station["station"] for station in pages(client, "/stations")] == ["A"]
    assert [row["pm25"] for row in pages(client, "/observations")] == [12]
    assert client.post("/observations", content=LARGE).json()["added"] == ROWS
    assert len(pages(client, "/imports")) == 2


def test_with_no_room_writes_are_refused_and_reads_go_on(database, settings, redis_url):
    restore_kept(database)
    with api(settings.data_dir, broker_url=redis_url) as (process, http):
        before = ask(http, END), pages(http, "/imports")
        _, ceiling = resource.getrlimit(resource.RLIMIT_FSIZE)
        # No file may grow past this, and the store's own log already has.
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100_000, ceiling))
        problem(http.post("/observations", content=LARGE[:150_000]), 507, "disk_full")
        problem(http.post("/observations", json=ROW), 507, "disk_full")
        problem(http.post("/jobs/optimize", json={"pollutant": "pm25"}), 507, "disk_full")
        assert (ask(http, END), pages(http, "/imports")) == before

        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (ceiling, ceiling))
        assert http.post("/observations", json=ROW).json()["added"] == 1
    with database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


def test_two_processes_on_one_postgres_race_and_outlast_outages(tmp_path, redis_server):
    with Postgres() as postgres:
        database = Database(Settings(database_url=postgres.url()))
        restore_kept(database)
        database.engine.dispose()
        urls = {"database_url": postgres.url(), "broker_url": redis_server.url}
        with api(tmp_path / "1", **urls) as (_, one), api(tmp_path / "2", **urls) as (_, two):
            the_same_rows_at_once_count_once(one, two)
            promotions_at_once_leave_one_version_live(one, two)

            redis_server.stop()
            problem(one.get("/ready"), 503, "broker_unavailable")
            answer = ask(one, END, lead=2)
            redis_server.start()

            postgres.stop()
            problem(
                two.get(f"/predict?station=SIM01&date={END}&lead=2"), 503, "database_unavailable"
            )
            problem(two.post("/observations", json=ROW), 503, "database_unavailable")
            wait_for(lambda: one.get(f"/predict?station=SIM01&date={END}").status_code == 503)
            postgres.start()
            assert ask(one, END, lead=2) == ask(two, END, lead=2) == answer
            assert one.get("/ready").is_success


def at_once(*requests):
    with ThreadPoolExecutor() as pool:
        return [reply.raise_for_status().json() for reply in pool.map(lambda f: f(), requests)]


def the_same_rows_at_once_count_once(one, two):
    imports = len(pages(one, "/imports"))
    reports = at_once(
        lambda: one.post("/observations", json=ROW), lambda: two.post("/observations", json=ROW)
    )
    assert sorted((report["added"], report["unchanged"]) for report in reports) == [(0, 1), (1, 0)]
    assert len(pages(two, "/imports")) == imports + 1


def promotions_at_once_leave_one_version_live(one, two):
    file = one.get("/models/pm25/3/export").content
    for _ in range(2):
        one.post("/models/import?promote=never", content=file).raise_for_status()
    at_once(lambda: one.post("/models/pm25/4/promote"), lambda: two.post("/models/pm25/5/promote"))
    history = pages(one, "/models/history", pollutant="pm25")
    assert sorted(period["version"] for period in history) == [1, 2, 3, 4, 5]
    (live,) = [period["version"] for period in history if period["live_until"] is None]
    assert live in (4, 5)
    wait_for(lambda: {ask(http, END)["model"]["version"] for http in (one, two)} == {live})
