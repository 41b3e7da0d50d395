"""The two ways in which a process waits for jobs: polling the database, or woken by RQ."""

import logging
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, cast

import django_rq
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from redis import RedisError
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from core.jobs import drain, due_jobs, sweep
from core.wakeups import wake

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
SWEEP_SECONDS = 3
BATCH = 50
UNANSWERED_AFTER = timedelta(seconds=5)

_working = threading.Lock()  # One job at a time in a process, whoever noticed it.


def poll(queues: Sequence[str], stop: threading.Event) -> None:
    swept_at = 0.0
    while not stop.is_set():
        try:
            if time.monotonic() - swept_at > SWEEP_SECONDS:
                sweep()
                swept_at = time.monotonic()
            if not sum(drain(queue, 1) for queue in queues):
                stop.wait(POLL_SECONDS)
        except DatabaseError as error:
            _reconnect_later(error)
            stop.wait(SWEEP_SECONDS)


def listen(queues: Sequence[str], stop: threading.Event) -> None:
    """Run an RQ worker until it is told to stop. While Redis is away, poll instead."""
    while not stop.is_set():
        try:
            worker = cast(RedisWorker, django_rq.get_worker(*queues))
            worker.work(logging_level="WARNING")
            if worker.told_to_stop:
                return
        except RedisError as error:
            logger.warning("Redis cannot be reached (%s); polling the database", error)
        pause = threading.Event()
        threading.Timer(SWEEP_SECONDS, pause.set).start()
        poll(queues, pause)


def answer_wakeup(queue: str) -> None:
    """The only function that RQ runs."""
    try:
        with _working:
            if drain(queue, BATCH) == BATCH:
                wake(queue)
    except DatabaseError as error:
        _reconnect_later(error)


class RedisWorker(SimpleWorker):
    """Does not fork, so the base and the reader's child process stay warm. It carries its own sweeper."""

    told_to_stop = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # `rqworker` ignores the queues' SERIALIZER setting and would unpickle.
        super().__init__(*args, **{**kwargs, "serializer": JSONSerializer})

    def request_stop(self, signum: Any, frame: Any) -> None:
        self.told_to_stop = True
        super().request_stop(signum, frame)

    def work(self, *args: Any, **kwargs: Any) -> bool:
        stop = threading.Event()
        threading.Thread(target=self._sweep, args=[stop], daemon=True).start()
        try:
            return super().work(*args, **kwargs)
        finally:
            stop.set()

    def _sweep(self, stop: threading.Event) -> None:
        while not stop.wait(SWEEP_SECONDS):
            try:
                sweep()
                for queue in self.queue_names():
                    unanswered = due_jobs(queue).filter(not_before__lt=timezone.now() - UNANSWERED_AFTER)
                    while not stop.is_set() and not _working.locked() and unanswered.exists():
                        answer_wakeup(queue)
            except DatabaseError as error:
                _reconnect_later(error)
        connection.close()


def _reconnect_later(error: Exception) -> None:
    logger.warning("The database cannot be used (%s); trying again shortly", type(error).__name__)
    connection.close()
