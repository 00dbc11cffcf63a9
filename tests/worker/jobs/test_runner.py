"""How parts are claimed, run, retried and ended."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from tests.support.jobs import drain
from tests.support.servers import wait_for
from wolfcast.errors import InvalidError
from wolfcast.jobs import records
from wolfcast.store.jobs import files, parts
from wolfcast.store.schema import revision
from wolfcast_worker.jobs.kind import Outcome, Plan
from wolfcast_worker.jobs.runner import Runner

pytestmark = pytest.mark.both_stores


@pytest.fixture
def quick(settings):
    return settings.model_copy(update={"lease_seconds": 0.5})


def kept(database):
    """What jobs still hold: the number of parts, and the files as role -> content."""
    with database.read() as connection:
        stored = connection.execute(sa.select(files.c.role, files.c.content))
        return len(connection.execute(parts.select()).all()), dict(stored.all())


def test_a_job_runs_its_costliest_part_first_and_keeps_only_its_result(
    database, settings, shout, submit
):
    job = submit("a", "ccc", "bb")
    drain(database, settings, shout())
    assert (job().state, job().progress.fraction) == ("succeeded", 1)
    assert job().result == {"failures": {}, "score": None}
    assert kept(database) == (0, {"result": b"CCC!,BB!,A!"})


def test_a_job_with_no_parts_is_still_assembled(database, settings, shout, submit):
    job = submit()
    drain(database, settings, shout())
    assert job().state == "succeeded"


def test_racing_workers_run_each_part_and_each_commit_once(database, settings, shout, submit):
    ran, committed = [], []

    def run(work, word):
        ran.append((work.job_id, word))
        return b""

    def assemble(work, outputs, failures):
        return Outcome(commit=lambda _: committed.append(work.job_id) or {"parts": len(outputs)})

    jobs = [submit(*"abcd") for _ in range(5)]
    kinds = shout(run=run, assemble=assemble)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: drain(database, settings, kinds), range(4)))
    assert [job().result for job in jobs] == [{"parts": 4}] * 5
    assert len(ran) == len(set(ran)) == 20
    assert sorted(committed) == sorted(job().id for job in jobs)


def test_a_commit_that_fails_leaves_nothing_behind(database, settings, shout, submit):
    def commit(connection):
        connection.execute(revision.update().values(number=99))
        raise InvalidError("no_room", "Remove a version first.")

    job = submit("a")
    drain(database, settings, shout(assemble=lambda *_: Outcome(commit=commit)))
    assert (job().state, job().error.code) == ("failed", "no_room")
    assert database.revision() == 0


def refuse_b(work, word):
    if word == "b":
        raise InvalidError("no_b", "Leave b out.")
    return word.encode()


def test_a_refused_part_fails_the_job_with_its_reason(database, settings, shout, submit):
    job = submit("a", "b", "c")
    drain(database, settings, shout(run=refuse_b))
    assert (job().state, job().error.detail) == ("failed", "Leave b out.")
    assert kept(database) == (0, {})


def test_some_kinds_go_on_without_a_failed_part(database, settings, shout, submit):
    job = submit("a", "b", "c")
    drain(database, settings, shout(run=refuse_b, survives_failed_parts=True))
    assert job().result["failures"] == {"b": "Leave b out."}
    assert kept(database) == (0, {"result": b"a,c"})


def test_a_part_that_always_raises_is_given_up_without_its_text(database, settings, shout, submit):
    attempts = []

    def run(work, word):
        attempts.append(word)
        raise KeyError("hunter2")

    job = submit("a")
    drain(database, settings, shout(run=run))
    assert (job().state, job().error.code, len(attempts)) == ("failed", "crashed", 3)
    assert "KeyError" in job().error.detail
    assert "hunter2" not in job().model_dump_json()


@pytest.mark.parametrize(("stride", "state"), [(1, "succeeded"), (0, "failed")])
def test_only_attempts_that_get_no_further_count_toward_giving_up(
    database, quick, shout, submit, stride, state
):
    def run(work, word):
        count = int(work.watcher.restored or 0) + 1
        if count == 6:
            return b"done"
        work.watcher.report(0.1 + stride * count / 10, "counting", None)
        work.watcher.save(b"%d" % count)
        wait_for(lambda: kept(database)[1].get("checkpoint") == b"%d" % count)
        raise MemoryError

    job = submit("a")
    drain(database, quick, shout(run=run))
    assert job().state == state


def test_progress_never_falls_and_carries_the_curve(database, quick, shout, submit):
    job, seen = submit("a"), []

    def report(work, fraction, stage, error):
        work.watcher.report(fraction, stage, error)
        wait_for(lambda: job().progress.stage == f"a: {stage}")
        seen.append(job().progress)

    def run(work, word):
        if not seen:
            work.watcher.report(0.1, "early", float("inf"))
            work.watcher.report(0.2, "early", 9.0)
            report(work, 0.5, "half", 7.0)
            raise RuntimeError
        report(work, 0.3, "again", 8.0)
        return b""

    drain(database, quick, shout(run=run))
    half, again = seen
    assert half.fraction == again.fraction == pytest.approx(0.485)
    assert (half.best_error, half.curves) == (7, {"a": [(0.2, 9), (0.5, 7)]})
    assert half.eta_seconds > 0
    assert again.curves == {"a": [(0.2, 9), (0.3, 8)]}


def test_a_cancel_stops_the_part_even_if_it_catches_exceptions(database, quick, shout, submit):
    job = submit("a", "b")

    def run(work, word):
        with database.write() as connection:
            records.cancel(connection, work.job_id)
        try:
            wait_for(work.watcher.check)
        except Exception:
            pytest.fail("the part went on")

    drain(database, quick, shout(run=run))
    assert job().state == "cancelled"
    assert kept(database) == (0, {})


def test_a_worker_that_lost_its_part_can_write_nothing(database, settings, shout, submit):
    job = submit("a")

    def run_late(work, word):
        late.release()
        assert Runner(database, settings, shout()).run_next() == 1
        return b"late"

    late = Runner(database, settings, shout(run=run_late))
    while late.run_next() is not None:
        pass
    assert job().state == "succeeded"
    assert kept(database) == (0, {"result": b"A!"})


def test_a_cancelled_part_that_never_looks_is_reported_as_stuck(database, quick, shout, submit):
    stuck = threading.Event()

    def prepare(work):
        with database.write() as connection:
            records.cancel(connection, work.job_id)
        stuck.wait(60)
        return Plan({})

    submit("a")
    Runner(database, quick, shout(prepare=prepare), on_stuck=stuck.set).run_next()
    assert stuck.is_set()


def test_a_snapshot_of_several_pieces_arrives_whole(database, settings, shout, submit):
    snapshot = bytes(range(251)) * (records.PIECE_BYTES // 200)
    job = submit()
    kinds = shout(
        prepare=lambda work: Plan({}, snapshot),
        assemble=lambda work, *_: Outcome({"whole": work.snapshot == snapshot}),
    )
    drain(database, settings, kinds)
    assert job().result == {"whole": True}
