"""The Celery broker. A message only says that a lane has work, so none is precious.

Celery is imported on first use, to keep it off the API's start-up path.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import quote

import structlog

from wolfcast.jobs.kinds import LANES, Lane
from wolfcast.settings import Settings

TASK = "wolfcast.run_part"
_EMBEDDED = "embedded"
_log = structlog.get_logger()


class BrokerError(Exception):
    """The broker cannot be reached."""


def celery_app(settings: Settings) -> Any:
    """The Celery application: on Redis, or with no broker named, on a SQLite file of its own."""
    if settings.broker_url:
        return _celery_app(settings.broker_url.get_secret_value())
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    path = quote(str(settings.data_dir.resolve() / "broker.sqlite"))
    return _celery_app(f"{_EMBEDDED}+sqlite:///{path}")


def wake(settings: Settings, lane: Lane, count: int = 1) -> None:
    """Tell workers of new parts. A failure is no error: the sweep makes up for lost messages."""
    if count < 1:
        return
    try:
        with _connect(settings) as connection:
            for _ in range(count):
                celery_app(settings).send_task(
                    TASK, queue=queue_name(lane), connection=connection, ignore_result=True
                )
    except BrokerError as error:
        _log.warning("broker_unreachable", cause=str(error))


def waiting(settings: Settings, lane: Lane) -> int:
    """How many messages no worker has taken yet."""
    with _connect(settings) as connection:
        return int(connection.default_channel.queue_declare(queue_name(lane)).message_count)


def reachable(settings: Settings) -> bool:
    """Whether the broker answers, for `/ready`. Asking creates any queue that is missing."""
    try:
        for lane in LANES:
            waiting(settings, lane)
    except BrokerError:
        return False
    return True


def queue_name(lane: Lane) -> str:
    return f"wolfcast-{lane}"


@contextmanager
def _connect(settings: Settings) -> Iterator[Any]:
    from kombu.exceptions import OperationalError

    with celery_app(settings).connection_for_write() as connection:
        try:
            yield connection.ensure_connection(max_retries=0)
        except (OperationalError, *connection.connection_errors, *connection.channel_errors) as e:
            # The type alone: the text of the error can hold the broker's password.
            raise BrokerError(type(e).__name__) from None


@cache
def _celery_app(url: str) -> Any:
    from celery import Celery
    from kombu.transport import TRANSPORT_ALIASES

    TRANSPORT_ALIASES[_EMBEDDED] = "wolfcast.jobs.embedded:Transport"
    app = Celery("wolfcast", broker=url, set_as_current=False)
    app.conf.update(
        # A late acknowledgement would hand a long part to a second worker; leases do that job.
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
    )
    if not url.startswith(_EMBEDDED):
        app.conf.broker_transport_options = {
            "socket_connect_timeout": 2,
            "socket_timeout": 3,
            "socket_keepalive": True,
            "health_check_interval": 10,
            # Else acknowledging is a call to Redis, and after one that fails the worker takes no
            # further message, even once Redis is back.
            "ack_emulation": False,
        }
    return app
