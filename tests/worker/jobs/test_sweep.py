"""The sweep: expired leases, lost messages and schedules."""

from datetime import UTC, datetime

import psycopg
import pytest

from tests.support.jobs import drain
from wolfcast.jobs import broker, records
from wolfcast.store.jobs import parts
from wolfcast_worker.jobs.leases import LeaseLost, claim, hold
from wolfcast_worker.jobs.sweep import Sweep


def take(database, settings):
    with database.write() as connection:
        claimed = claim(connection, settings, ["shout"])
    return claimed and claimed[1]


def expire(database, day=1):
    with database.write() as connection:
        connection.execute(parts.update().values(leased_until=datetime(2020, 1, day, tzinfo=UTC)))


@pytest.mark.both_stores
def test_an_expired_lease_passes_to_another_worker(database, settings, shout, submit):
    sweep = Sweep(database, settings, "heavy", shout())
    submit("a")
    first = take(database, settings)
    sweep.run()
    sweep.run()
    assert take(database, settings) is None
    expire(database)
    sweep.run()
    sweep.run()
    assert take(database, settings).attempt == 2
    with pytest.raises(LeaseLost), database.write() as connection:
        hold(connection, settings, first)


def test_a_worker_gets_one_round_to_renew_after_an_outage(database, settings, shout, submit):
    sweep = Sweep(database, settings, "heavy", shout())
    submit("a")
    take(database, settings)
    for day in (1, 2, 3):
        expire(database, day)
        sweep.run()
        assert take(database, settings) is None


@pytest.mark.parametrize("store", ["postgres"])
def test_a_worker_frozen_inside_a_transaction_loses_its_locks(database, settings, submit):
    job = submit("a")
    lease = take(database, settings)
    with database.engine.connect() as frozen:
        hold(frozen, settings.model_copy(update={"lease_seconds": 0.2}), lease)
        with database.write() as connection:
            assert records.cancel(connection, job().id).state == "cancelled"
        with pytest.raises(psycopg.Error):
            frozen.connection.commit()
        frozen.invalidate()


@pytest.mark.parametrize("on_redis", [False, True])
def test_lost_messages_are_replaced_but_not_piled_up(
    request, database, settings, shout, submit, on_redis
):
    if on_redis:
        url = request.getfixturevalue("redis_url")
        settings = type(settings)(data_dir=settings.data_dir, broker_url=url)
    submit("a")
    submit("b")
    sweep = Sweep(database, settings, "heavy", shout())
    # More rounds than the embedded broker has connections.
    for _ in range(20):
        sweep.run()
    assert (broker.waiting(settings, "heavy"), broker.waiting(settings, "light")) == (2, 0)


@pytest.mark.both_stores
def test_each_slot_of_a_schedule_is_queued_once(database, settings, shout):
    slots = {"monday": {"words": ["a"]}}
    kinds = shout(due=lambda connection, settings: slots)
    for _ in range(2):
        Sweep(database, settings, "heavy", kinds).run()
        drain(database, settings, kinds)
        slots["tuesday"] = {"words": ["b"]}
    with database.read() as connection:
        jobs = records.newest(connection, "succeeded")
    assert [job.request["words"] for job in jobs] == [["b"], ["a"]]
