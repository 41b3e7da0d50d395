"""The two ways in which a process waits for jobs: on the database alone, or woken by RQ."""

import logging
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, cast

import django_rq
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from redis import RedisError
from rq import SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer

from core.backup.snapshots import expire_upgrade_copies
from core.jobs import CHORES, LEASE, first_due, next_postponed, sweep
from core.operations.heartbeats import beating
from core.turns import Turns
from core.wakeups import alarm, wake

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3
TIDY_SECONDS = 3600
BATCH = 50  # Jobs for one of RQ's wake-ups. Between two, it tells Redis that it lives.

_working = threading.Lock()  # One job at a time in a process, whoever noticed it.
_leases_count_from = 0.0
_tidy_at = 0.0


class Shift:
    """Runs jobs from a worker's queues, which take turns, until `stop` is set."""

    def __init__(self, queues: Sequence[str], stop: threading.Event) -> None:
        self.queues, self.stop = list(queues), stop
        self.turns = [Turns(queue) for queue in queues]

    def run_round(self) -> int:
        """Run one claim of each queue, and return the number of jobs. None starts after `stop`."""
        with _working:
            return sum(turns.run_next() for turns in self.turns if not self.stop.is_set())

    def work(self, woken: threading.Event, beside_rq: bool = False) -> None:
        """Run jobs until `stop`. With none due, sleep until woken, a job's time or the next sweep."""
        sweep_at = 0.0
        while True:
            woken.clear()
            if self.stop.is_set():
                return
            pause: float = SWEEP_SECONDS
            with _surviving():
                if time.monotonic() >= sweep_at:
                    _keep_house()
                    sweep_at = time.monotonic() + SWEEP_SECONDS
                looked_at = timezone.now()
                if not (beside_rq and _working.locked()) and self.run_round():
                    continue
                due = next_postponed(self.queues, after=looked_at)
                pause = sweep_at - time.monotonic()
                pause = min(pause, (due - timezone.now()).total_seconds()) if due else pause
            woken.wait(pause)

    def hand_over(self) -> None:
        """Wake other workers for what is left, since this one may have taken their wake-ups."""
        with _surviving():
            for queue in filter(first_due, self.queues):
                wake(queue)


_rq_shift: Shift | None = None


def poll(queues: Sequence[str], stop: threading.Event) -> None:
    """Run these queues' jobs without Redis, until `stop` is set and the job in hand is done."""
    shift = Shift(queues, stop)
    with alarm(queues, stop) as woken:
        shift.work(woken)
    shift.hand_over()


def listen(queues: Sequence[str], stop: threading.Event) -> None:
    """Run an RQ worker until it is told to stop. While Redis is away, work without it."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    while not stop.is_set():
        try:
            worker = cast(RedisWorker, django_rq.get_worker(*queues))
            worker.told_to_stop = stop
            worker.work(logging_level="WARNING")
        except RedisError as error:
            logger.warning("Redis cannot be reached (%s); polling the database", error)
        for number, handler in handlers.items():  # RQ leaves its own in place, and they need Redis.
            signal.signal(number, handler)
        if not stop.is_set():
            poll(queues, _set_after(stop, SWEEP_SECONDS))


def answer_wakeup(queue: str) -> None:
    """Run a batch of jobs from all the worker's queues. This is the only function that RQ runs."""
    shift, done = _rq_shift or Shift([queue], threading.Event()), 0
    with _surviving():
        while done < BATCH and (count := shift.run_round()):
            done += count
    if done >= BATCH:
        shift.hand_over()


class RedisWorker(SimpleWorker):
    """An RQ worker that does not fork, so that the examples and the reader's child process stay loaded.

    A second thread sweeps, and runs the jobs that no wake-up announced.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # `rqworker` ignores the queues' SERIALIZER setting and would unpickle.
        super().__init__(*args, **{**kwargs, "serializer": JSONSerializer})
        self.told_to_stop = threading.Event()
        self.shift = Shift(self.queue_names(), threading.Event())

    def request_stop(self, signum: Any, frame: Any) -> None:
        self.shift.stop.set()
        self.told_to_stop.set()
        if _rq_shift:  # Otherwise RQ's loop has ended already.
            with suppress(RedisError):  # Or it would be raised in the middle of the job in hand.
                super().request_stop(signum, frame)

    def check_for_suspension(self, burst: bool) -> None:
        if self.told_to_stop.is_set():  # By a signal that came before RQ had set its handlers.
            raise StopRequested
        super().check_for_suspension(burst)

    def work(self, *args: Any, **kwargs: Any) -> bool:
        global _rq_shift
        _rq_shift = self.shift
        with beating(self.queue_names()):
            threading.Thread(target=self._sweep, daemon=True).start()
            try:
                return super().work(*args, **kwargs)
            except StopRequested:  # While RQ was ending for another reason.
                return False
            finally:
                _rq_shift = None
                self._finish()

    def _sweep(self) -> None:
        if not (self.shift.stop.wait(SWEEP_SECONDS) or self.told_to_stop.is_set()):
            with alarm([], self.shift.stop) as stopped:
                self.shift.work(stopped, beside_rq=True)
        connection.close()

    def _finish(self) -> None:
        """Wait for the job that the sweeper may have in hand. A second signal ends the wait, as in RQ."""
        self.shift.stop.set()
        if not isinstance(sys.exception(), SystemExit):
            with _working:
                self.shift.hand_over()


def _set_after(stop: threading.Event, seconds: float) -> threading.Event:
    """Give an event that is set with `stop`, or after so many seconds."""
    event = threading.Event()

    def wait() -> None:
        stop.wait(seconds)
        event.set()

    threading.Thread(target=wait, daemon=True).start()
    return event


def _keep_house() -> None:
    """Free the jobs of lost workers, and once an hour do the chores."""
    global _tidy_at
    sweep(lost=time.monotonic() >= _leases_count_from)
    if time.monotonic() >= _tidy_at:
        _tidy_at = time.monotonic() + TIDY_SECONDS
        for chore in (*CHORES, expire_upgrade_copies):
            with _surviving():
                chore()


@contextmanager
def _surviving() -> Iterator[None]:
    """Log any error and carry on, so that nothing ends a worker. A later sweep frees the job in hand."""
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
