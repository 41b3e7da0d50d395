"""Durable jobs. The database is the queue's truth; Redis, where there is one, only wakes workers.

The statements that every job or an idle worker runs are plain SQL: the ORM takes longer to build one than the
database takes to run it.
"""

import logging
import threading
import traceback
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import Promise

from core.auditing.linking import linking_together
from core.locks import run_unqueued
from core.models import Job
from core.outages import outage_behind
from core.wakeups import wake

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RETRY_DELAY = timedelta(seconds=5)
WORKER_LOST = "WorkerLost"
OUTAGES_EXCUSED_FOR = timedelta(days=7)  # An outage of one job for so long may be a bad sector.


class LeaseLostError(Exception):
    """The job was cancelled or given to another worker, so this one must store nothing."""


@dataclass
class Claim:
    """One worker's hold on one job or, for a kind that runs `together`, on several under one lease."""

    job: Job
    others: list[Job] = field(default_factory=list)
    completed: bool = False

    @property
    def subject(self) -> str:
        return self.job.subject

    @property
    def jobs(self) -> list[Job]:
        return [self.job, *self.others]

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk__in=[job.pk for job in self.jobs], lease=self.job.lease)

    def keep_first(self, count: int) -> None:
        """Keep the first `count` jobs, and put the others back in the queue, untried."""
        self.others, rest = self.others[: count - 1], self.others[count - 1 :]
        untried = Job.objects.filter(pk__in=[job.pk for job in rest], lease=self.job.lease)
        untried.update(state=Job.State.WAITING, lease=None, attempts=0)
        wake(self.job.queue)

    @contextmanager
    def completing(self) -> Iterator[set[str]]:
        """Open the transaction that deletes the jobs. Store their outcome in it, so that it is stored once.

        It gives the subjects of the jobs that were still this worker's, and raises LeaseLostError if none
        was.
        """
        with transaction.atomic():
            held = self.held()
            subjects = {self.subject}
            if self.others:
                subjects = set(held.select_for_update().values_list("subject", flat=True))
            if not held.delete()[0]:
                raise LeaseLostError
            transaction.on_commit(lambda: setattr(self, "completed", True))
            yield subjects


KINDS: dict[str, "JobKind"] = {}
CHORES: list[Callable[[], None]] = []  # Every worker does these as it starts, and then hourly.
_interrupted: dict[int, tuple[Claim, str]] = {}  # To give back as soon as the database allows it.


@dataclass(frozen=True)
class JobKind:
    """A kind of work. An app declares its kinds in a module that its `ready()` imports."""

    name: str
    label: str | Promise
    run: Callable[[Claim], None]
    queue: str = "read"
    priority: int = 0
    max_attempts: int = 3
    on_failure: Callable[[str], None] | None = None
    one_at_a_time: bool = False  # For work that a second worker would only repeat.
    together: int = 1  # The most jobs in one claim. A job that has been tried before always runs alone.

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    def enqueue(self, subject: object = "", *, priority: int | None = None) -> None:
        """Add the job, unless the same is already waiting. Call inside the transaction that needs it."""
        self.enqueue_all([subject], priority=priority)

    def enqueue_all(self, subjects: Iterable[object], *, priority: int | None = None) -> None:
        priority = self.priority if priority is None else priority
        if not (wanted := dict.fromkeys(map(str, subjects))):
            return
        same, values = f"kind = %s AND subject IN ({_places(wanted)})", [self.name, *wanted]
        # The UPDATE locks a waiting row, so no worker starts on it before this transaction's data is visible.
        count = _change(
            f"UPDATE core_job SET priority = %s WHERE state = 'waiting' AND {same}", priority, *values
        )
        if count < len(wanted) or len(wanted) > 1:
            known = set()
            if count:
                waiting = Job.objects.filter(kind=self.name, subject__in=wanted, state=Job.State.WAITING)
                known = set(waiting.values_list("subject", flat=True))
            _change(f"DELETE FROM core_job WHERE state = 'failed' AND {same}", *values)
            Job.objects.bulk_create(
                Job(kind=self.name, subject=subject, queue=self.queue, priority=priority)
                for subject in wanted
                if subject not in known
            )
        transaction.on_commit(lambda: wake(self.queue))

    def enqueue_later(self, subject: object, delay: timedelta) -> None:
        """Add the job, or put off the same one that is waiting, to run once `delay` has passed."""
        self.enqueue(subject)
        waiting = Job.objects.filter(kind=self.name, subject=str(subject), state=Job.State.WAITING)
        waiting.update(not_before=timezone.now() + delay)

    def cancel(self, subject: object) -> None:
        """Drop the job. A worker that is running it loses its lease and stores nothing."""
        Job.objects.filter(kind=self.name, subject=str(subject)).delete()


def due_jobs(queue: str) -> QuerySet[Job]:
    jobs = Job.objects.filter(queue=queue)
    singles = [kind.name for kind in KINDS.values() if kind.one_at_a_time]
    busy = jobs.filter(state=Job.State.RUNNING, kind__in=singles).values("kind")
    return jobs.filter(state=Job.State.WAITING, not_before__lte=timezone.now()).exclude(kind__in=busy)


def first_due(queue: str, *, below: int = 2**15, waited: timedelta = timedelta()) -> Job | None:
    """Find the most urgent of `due_jobs` that has a priority under `below` and has been due for `waited`."""
    singles = [kind.name for kind in KINDS.values() if kind.one_at_a_time] or [""]
    found = Job.objects.raw(
        "SELECT * FROM core_job WHERE queue = %s AND state = 'waiting' AND priority < %s AND not_before <= %s"
        " AND kind NOT IN (SELECT kind FROM core_job WHERE queue = %s AND state = 'running'"
        f" AND kind IN ({_places(singles)}))"
        " ORDER BY priority DESC, id LIMIT 1",
        [queue, below, timezone.now() - waited, queue, *singles],
    )
    return next(iter(found), None)


def next_postponed(queues: Sequence[str], after: datetime) -> datetime | None:
    """Find the first time after `after` at which one of these queues' jobs becomes due."""
    found = Job.objects.raw(
        f"SELECT id, not_before FROM core_job WHERE queue IN ({_places(queues)}) AND state = 'waiting'"
        " AND not_before > %s ORDER BY not_before LIMIT 1",
        [*queues, after],
    )
    return next((job.not_before for job in found), None)


def claim_next(queue: str) -> Claim | None:
    """Claim the queue's most urgent job. Workers go through `core.turns`, which gives the others a share."""
    while job := first_due(queue):
        if claim := claim_job(job):
            return claim
    return None


def claim_job(job: Job) -> Claim | None:
    """Take the job, with others of its kind if they run `together`. None if another worker came first."""
    job.lease, asked_at = uuid.uuid4(), timezone.now()
    if not _change(
        "UPDATE core_job SET state = 'running', lease = %s, lease_ends_at = %s, attempts = attempts + 1"
        " WHERE id = %s AND state = 'waiting' AND attempts = %s",
        job.lease.hex,
        connection.ops.adapt_datetimefield_value(asked_at + LEASE),
        job.pk,
        job.attempts,
    ):
        return None
    if timezone.now() > asked_at + LEASE / 4:  # The lease has been running while this waited for a lock.
        Claim(job).held().update(lease_ends_at=timezone.now() + LEASE)
    job.attempts += 1
    return Claim(job, _claim_alike(job))


def _claim_alike(first: Job) -> list[Job]:
    kind = KINDS.get(first.kind)
    if kind is None or kind.together == 1 or first.attempts > 1:
        return []
    line = Job.objects.filter(queue=first.queue, priority=first.priority, kind=first.kind).order_by("id")
    fresh = line.filter(state=Job.State.WAITING, attempts=0, not_before__lte=timezone.now())
    taken = {"state": Job.State.RUNNING, "lease": first.lease, "lease_ends_at": timezone.now() + LEASE}

    def take() -> list[Job]:
        jobs = list(fresh.select_for_update(skip_locked=True)[: kind.together - 1])
        Job.objects.filter(pk__in=[job.pk for job in jobs]).update(attempts=1, **taken)
        return jobs

    jobs = run_unqueued(take)  # Nothing renews the first job's lease yet, so this must not wait.
    for job in jobs:
        job.attempts, job.lease = 1, first.lease
    return jobs


def drain(queue: str, limit: int | None = None) -> int:
    """Run a queue's due jobs, and return how many ran. The last claim may take it past `limit`, uncounted."""
    done = 0
    while (limit is None or done < limit) and (claim := claim_next(queue)):
        run_claim(claim)
        done += len(claim.jobs)
    return done if limit is None else min(done, limit)


def run_claim(claim: Claim) -> None:
    """Run the claimed jobs. After an error they are tried again, until their attempts are used up."""
    try:
        with _renewing(claim), linking_together():
            KINDS[claim.job.kind].run(claim)
        if not claim.completed:
            claim.held().delete()
    except LeaseLostError:
        logger.warning("Job %s (%s) is no longer this worker's", claim.job.pk, claim.job)
    except Exception as error:
        if outage := outage_behind(error):
            logger.warning("Job %s (%s) waits: %s", claim.job.pk, claim.job, outage)
            _interrupted[claim.job.pk] = claim, outage
            sweep(lost=False)
            return
        # An exception's message can quote a document, so only its type and place are kept.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s (%s) raised %s\n%s", claim.job.pk, claim.job, type(error).__name__, frames)
        # Any job of a batch may be the faulty one, so the others are not kept waiting: each runs alone next.
        delay = timedelta() if claim.others else RETRY_DELAY * claim.job.attempts
        _give_back(claim.held(), claim.job, type(error).__name__, delay)


def sweep(*, lost: bool = True) -> None:
    """Free the jobs that an outage interrupted here, and those whose lease was not renewed."""
    for claim, outage in list(_interrupted.values()):
        _give_back(claim.held(), claim.job, outage, RETRY_DELAY, excused=True)
        _interrupted.pop(claim.job.pk, None)
    if not lost:
        return
    now = timezone.now()
    for job in Job.objects.raw(
        "SELECT * FROM core_job WHERE state = 'running' AND lease_ends_at < %s", [now]
    ):
        expired = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, lease_ends_at__lt=now)
        _give_back(expired, job, WORKER_LOST, timedelta())


@transaction.atomic
def retry_job(job: Job) -> None:
    if job.kind in KINDS and Job.objects.filter(pk=job.pk, state=Job.State.FAILED).delete()[0]:
        KINDS[job.kind].enqueue(job.subject)


@transaction.atomic
def _give_back(row: QuerySet[Job], job: Job, error: str, delay: timedelta, excused: bool = False) -> None:
    """Put claimed jobs back in the queue, or mark them as failed if their attempts are used up.

    An `excused` attempt is not counted, except for work that cannot begin a second time.
    """
    kind = KINDS.get(job.kind)
    excused = excused and timezone.now() - job.created_at < OUTAGES_EXCUSED_FOR
    attempts = job.attempts - (excused and kind is not None and kind.max_attempts > 1)
    spent = kind is None or attempts >= kind.max_attempts
    state = Job.State.FAILED if spent else Job.State.WAITING
    changed = row.update(
        state=state, attempts=attempts, lease=None, error=error, not_before=timezone.now() + delay
    )
    if changed and spent and kind and kind.on_failure:
        kind.on_failure(job.subject)
    if changed and not spent:
        transaction.on_commit(lambda: wake(job.queue))


def _change(sql: str, *values: str | int | None) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount


def _places(values: Iterable[object]) -> str:
    return ", ".join("%s" for _ in values)


@contextmanager
def _renewing(claim: Claim) -> Iterator[None]:
    """Keep the lease while the job runs, so that a lease can be short and a job long."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            try:
                claim.held().update(lease_ends_at=timezone.now() + LEASE)
            except DatabaseError:
                logger.warning("The lease of job %s could not be renewed", claim.job.pk)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
