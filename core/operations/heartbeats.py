"""Which workers are alive. Each updates a row in the database, which is all that they are sure to share."""

import logging
import os
import socket
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from core.models import Heartbeat

logger = logging.getLogger(__name__)

BEAT_SECONDS = 10.0
FRESH_FOR = timedelta(seconds=45)
KEPT_FOR = timedelta(hours=1)  # How long a worker that died stays on the operations page.
PARTING_SECONDS = 2

_beating = threading.Lock()


def live_workers() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gte=timezone.now() - FRESH_FOR)


def recent_workers() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gte=timezone.now() - KEPT_FOR).order_by("host", "started_at")


def queues_served_here() -> set[str]:
    here = live_workers().filter(host=socket.gethostname())
    return {queue for worker in here for queue in worker.queues}


@contextmanager
def beating(queues: Sequence[str]) -> Iterator[None]:
    """Show this process as a worker of these queues. Inside another such block it does nothing."""
    if not _beating.acquire(blocking=False):
        yield
        return
    stop = threading.Event()
    thread = threading.Thread(target=_beat, args=[list(queues), stop], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(PARTING_SECONDS)  # A database that hangs must not keep the worker from ending.
        _beating.release()


def _beat(queues: list[str], stop: threading.Event) -> None:
    beat = Heartbeat(uuid.uuid4(), socket.gethostname(), os.getpid(), queues, timezone.now())
    with _surviving_outages():
        Heartbeat.objects.filter(seen_at__lt=timezone.now() - KEPT_FOR).delete()
    while not stop.is_set():
        with _surviving_outages():
            beat.seen_at = timezone.now()
            beat.save()
        stop.wait(BEAT_SECONDS)
    with _surviving_outages():
        beat.delete()
    connection.close()


@contextmanager
def _surviving_outages() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        logger.warning("The worker's heartbeat could not be stored (%s)", type(error).__name__)
        connection.close()
