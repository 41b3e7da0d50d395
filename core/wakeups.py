"""Telling idle workers that there is work. A lost wake-up only delays a job until a worker's next sweep.

PostgreSQL carries a wake-up as a notification. SQLite's processes share a machine, so there it is a change to
a small file. Where Redis is configured, RQ's workers get a job as well.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db import Error as DatabaseError

if TYPE_CHECKING:
    from redis import Redis

logger = logging.getLogger(__name__)

CHANNEL = "triagem_jobs"
FILE, SLOT_BYTES = "wakeups", 8  # In the data folder. Each queue has a slot, which a wake-up overwrites.
LOOK_SECONDS = 0.05
RECONNECT_SECONDS = 3
MOST_PENDING = 16
PAUSE_SECONDS = 10

_paused_until = 0.0
_alarms: dict[threading.Event, Sequence[str]] = {}
_listening = threading.Lock()  # Held by this process's one source of wake-ups.


def wake(queue: str) -> None:
    """Wake the queue's workers, wherever they run. Call it once the job is committed."""
    ring([queue])
    with suppress(DatabaseError, OSError):
        (_notify if connection.vendor == "postgresql" else _mark_file)(queue)
    if settings.REDIS_URL and time.monotonic() >= _paused_until:
        _wake_rq(queue)


def ring(queues: Sequence[str]) -> None:
    """Wake this process's workers of these queues."""
    for event, served in _alarms.copy().items():
        if any(queue in served for queue in queues):
            event.set()


@contextmanager
def alarm(queues: Sequence[str], stop: threading.Event) -> Iterator[threading.Event]:
    """Give an event that is set whenever one of the queues is woken, and once more when `stop` is."""
    event = threading.Event()
    _alarms[event] = queues
    if queues and _listening.acquire(blocking=False):
        threading.Thread(target=_listen, daemon=True).start()

    def pass_on_stop() -> None:
        stop.wait()
        event.set()

    threading.Thread(target=pass_on_stop, daemon=True).start()
    try:
        yield event
    finally:
        del _alarms[event]


def leave_listening_to_caller() -> None:
    """Start no listener in this process: the caller learns of wake-ups in its own way, and calls `ring`."""
    _listening.acquire(blocking=False)


def _listen() -> None:
    """Pass other processes' wake-ups on to this one's workers, for as long as any waits on an `alarm`."""
    while True:
        try:
            (_follow_channel if connection.vendor == "postgresql" else _follow_file)()
        except DatabaseError:
            time.sleep(RECONNECT_SECONDS)  # The workers report the outage.
        finally:
            _listening.release()
        if not (_alarms and _listening.acquire(blocking=False)):
            return


def _notify(queue: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, %s)", [CHANNEL, queue])


def _follow_channel() -> None:
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as database, database.cursor() as cursor:
        cursor.execute(f"LISTEN {CHANNEL}")
        ring(settings.QUEUES)  # For what came while nobody listened.
        with database.wrap_database_errors:
            while _alarms:
                for notification in database.connection.notifies(timeout=1):
                    ring([notification.payload])


def _mark_file(queue: str) -> None:
    if queue in settings.QUEUES:
        with os.fdopen(os.open(settings.DATA_DIR / FILE, os.O_WRONLY | os.O_CREAT, 0o666), "wb", 0) as file:
            file.seek(SLOT_BYTES * settings.QUEUES.index(queue))
            file.write(os.urandom(SLOT_BYTES))


def _follow_file() -> None:
    path, seen = settings.DATA_DIR / FILE, b""
    slots = {queue: slice(n * SLOT_BYTES, (n + 1) * SLOT_BYTES) for n, queue in enumerate(settings.QUEUES)}
    while _alarms:
        with suppress(OSError), path.open("rb", buffering=0) as file:
            if (marks := file.read(len(slots) * SLOT_BYTES)) != seen:
                ring([queue for queue, slot in slots.items() if marks[slot] != seen[slot]])
                seen = marks
        time.sleep(LOOK_SECONDS)


def _wake_rq(queue: str) -> None:
    # Imported here, so that a command that wakes nobody does not load them.
    import django_rq
    from redis import RedisError

    global _paused_until
    try:
        rq_queue = django_rq.get_queue(queue, connection=_connection(settings.REDIS_URL), commit_mode="auto")
        if rq_queue.count < MOST_PENDING:
            rq_queue.enqueue("core.workers.answer_wakeup", queue, result_ttl=0, failure_ttl=3600)
    except RedisError as error:
        # Uploads must not each wait for a connection to time out.
        _paused_until = time.monotonic() + PAUSE_SECONDS
        logger.warning("Redis cannot be reached (%s); workers will find the job by themselves", error)


@cache
def _connection(url: str) -> "Redis":
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    return Redis.from_url(url, socket_connect_timeout=1, socket_timeout=2, retry=Retry(NoBackoff(), 1))
