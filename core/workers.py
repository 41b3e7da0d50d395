"""The two ways in which a process waits for jobs: polling the database, or woken by RQ."""

import logging
import signal
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, cast

import django_rq
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from redis import RedisError
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from core.backup.snapshots import expire_upgrade_copies
from core.jobs import CHORES, LEASE, drain, due_jobs, sweep
from core.operations.heartbeats import beating
from core.wakeups import wake

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
SWEEP_SECONDS = 3
TIDY_SECONDS = 3600
BATCH = 50
UNANSWERED_AFTER = timedelta(seconds=5)

_working = threading.Lock()  # One job at a time in a process, whoever noticed it.
_leases_count_from = 0.0
_tidy_at = 0.0


def poll(queues: Sequence[str], stop: threading.Event) -> None:
    swept_at = 0.0
    while not stop.is_set():
        pause: float = SWEEP_SECONDS
        with _surviving():
            if time.monotonic() - swept_at > SWEEP_SECONDS:
                _keep_house()
                swept_at = time.monotonic()
            with _working:
                pause = 0 if sum(drain(queue, 1) for queue in queues) else POLL_SECONDS
        stop.wait(pause)


def listen(queues: Sequence[str], stop: threading.Event) -> None:
    """Run an RQ worker until it is told to stop. While Redis is away, poll instead."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    while not stop.is_set():
        worker = None
        try:
            worker = cast(RedisWorker, django_rq.get_worker(*queues))
            worker.work(logging_level="WARNING")
        except RedisError as error:
            logger.warning("Redis cannot be reached (%s); polling the database", error)
        if worker and worker.told_to_stop:
            return
        for number, handler in handlers.items():  # RQ leaves its own in place, and they need Redis.
            signal.signal(number, handler)
        pause = threading.Event()
        threading.Timer(SWEEP_SECONDS, pause.set).start()
        poll(queues, pause)


def answer_wakeup(queue: str) -> None:
    """The only function that RQ runs."""
    with _surviving():
        _run_batch(queue)


class RedisWorker(SimpleWorker):
    """Does not fork, so the base and the reader's child process stay warm. It carries its own sweeper."""

    told_to_stop = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # `rqworker` ignores the queues' SERIALIZER setting and would unpickle.
        super().__init__(*args, **{**kwargs, "serializer": JSONSerializer})

    def request_stop(self, signum: Any, frame: Any) -> None:
        self.told_to_stop = True
        with suppress(RedisError):  # Or it would be raised in the middle of the job in hand.
            super().request_stop(signum, frame)

    def work(self, *args: Any, **kwargs: Any) -> bool:
        stop = threading.Event()
        threading.Thread(target=self._sweep, args=[stop], daemon=True).start()
        try:
            with beating(self.queue_names()):
                return super().work(*args, **kwargs)
        finally:
            stop.set()

    def _sweep(self, stop: threading.Event) -> None:
        """One batch a turn, so that under a long queue stranded jobs are still freed."""
        busy = False
        while not stop.wait(0 if busy else SWEEP_SECONDS):
            busy = False
            with _surviving():
                _keep_house()
                for queue in self.queue_names():
                    busy |= self._answer_unanswered(queue)
        connection.close()

    def _answer_unanswered(self, queue: str) -> bool:
        unanswered = due_jobs(queue).filter(not_before__lt=timezone.now() - UNANSWERED_AFTER)
        return not _working.locked() and unanswered.exists() and _run_batch(queue)


def _run_batch(queue: str) -> bool:
    """Say whether more may be waiting."""
    with _working:
        if full := drain(queue, BATCH) == BATCH:
            wake(queue)
    return full


def _keep_house() -> None:
    global _tidy_at
    sweep(lost=time.monotonic() >= _leases_count_from)
    if time.monotonic() >= _tidy_at:
        _tidy_at = time.monotonic() + TIDY_SECONDS
        for chore in (*CHORES, expire_upgrade_copies):
            with _surviving():
                chore()


@contextmanager
def _surviving() -> Iterator[None]:
    """Nothing ends a worker's loop or its sweeper. The job in hand is given back by a later sweep."""
    global _leases_count_from
    try:
        yield
    except DatabaseError as error:
        logger.warning("The database cannot be used (%s); trying again shortly", type(error).__name__)
        connection.close()
        # Nobody could renew a lease meanwhile, so living workers get the time to do it.
        _leases_count_from = time.monotonic() + LEASE.total_seconds() / 2
    except Exception as error:
        frames = "".join(traceback.format_tb(error.__traceback__))  # Its message could quote a document.
        logger.error("A worker met %s, and carries on\n%s", type(error).__name__, frames)
