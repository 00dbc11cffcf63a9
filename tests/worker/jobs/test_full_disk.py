"""A job on a store that has no room."""

import sqlalchemy as sa

from tests.support.jobs import drain


def test_finished_work_waits_for_room(database, settings, shout, submit):
    refusals, runs = [], []

    @sa.event.listens_for(database.engine, "checkout")
    def limit_size(connection, *_):
        # SQLite then fails as on a full disk; it never sets the limit below the present size.
        connection.execute(f"PRAGMA max_page_count = {1 if runs and len(refusals) < 2 else 10**6}")

    @sa.event.listens_for(database.engine, "handle_error")
    def note_refusal(context):
        refusals.append(context.original_exception.sqlite_errorname)

    job = submit("a")
    drain(database, settings, shout(run=lambda work, word: runs.append(word) or bytes(10**6)))
    assert (job().state, runs, refusals) == ("succeeded", ["a"], ["SQLITE_FULL"] * 2)
