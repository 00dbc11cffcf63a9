"""The small simulated stores that releases have left in tests/stores, with a row in every table."""

import json
import lzma
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from wolfcast.backups.restoring import restore

STORES = Path(__file__).parent.parent / "stores"
RELEASES = sorted(path.parent for path in STORES.glob("*/backup.gz"))
LATEST = STORES / version("wolfcast")
# Half past six at the stations, on the day after their data end.
NOW = datetime(2024, 12, 31, 22, 30, tzinfo=UTC)


def restore_kept(database, release=LATEST):
    with (release / "backup.gz").open("rb") as file:
        return restore(database, file)


def recorded(release=LATEST):
    """What the release answered at NOW, by request."""
    return json.loads(lzma.decompress((release / "answers.json.xz").read_bytes()))


def answer(client, question):
    """The items of a list, which must have some."""
    reply = client.get(question)
    assert reply.is_success and reply.json()["items"], f"{question}: {reply.text}"
    return reply.json()["items"]
