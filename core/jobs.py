"""Durable jobs. The database is the queue's truth; Redis, where there is one, only wakes workers."""

import logging
import threading
import traceback
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.functional import Promise

from core.auditing.linking import linking_together
from core.models import Job
from core.outages import outage_behind
from core.wakeups import wake

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RETRY_DELAY = timedelta(seconds=5)
WORKER_LOST = "WorkerLost"
OUTAGES_EXCUSED_FOR = timedelta(days=7)  # What looks like one for so long may be a bad sector.


class LeaseLostError(Exception):
    """The job was cancelled or given to another worker, so this one must store nothing."""


@dataclass
class Claim:
    """One worker's hold on one job or, for a kind that runs `together`, on several under one lease."""

    job: Job
    others: list[Job] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return self.job.subject

    @property
    def jobs(self) -> list[Job]:
        return [self.job, *self.others]

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk__in=[job.pk for job in self.jobs], lease=self.job.lease)

    def keep_first(self, count: int) -> None:
        """Hand the later jobs back, untried."""
        self.others, rest = self.others[: count - 1], self.others[count - 1 :]
        untried = Job.objects.filter(pk__in=[job.pk for job in rest], lease=self.job.lease)
        untried.update(state=Job.State.WAITING, lease=None, attempts=0)
        wake(self.job.queue)

    @contextmanager
    def completing(self) -> Iterator[set[str]]:
        """Store the outcome in the transaction that ends the jobs, so that it is stored once.

        It gives the subjects of the jobs that were still this worker's.
        """
        with transaction.atomic():
            held = self.held()
            subjects = {self.subject}
            if self.others:
                subjects = set(held.select_for_update().values_list("subject", flat=True))
            if not held.delete()[0]:
                raise LeaseLostError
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
        same = Job.objects.filter(kind=self.name, subject__in=wanted)
        waiting = same.filter(state=Job.State.WAITING)
        # The UPDATE locks a waiting row, so no worker starts on it before this transaction's data is visible.
        if (count := waiting.update(priority=priority)) < len(wanted) or len(wanted) > 1:
            known = set(waiting.values_list("subject", flat=True)) if count else set()
            same.filter(state=Job.State.FAILED).delete()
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


def claim_next(queue: str) -> Claim | None:
    while jobs := list(due_jobs(queue).order_by("-priority", "id")[:8]):
        for job in jobs:
            job.lease = uuid.uuid4()
            if Job.objects.filter(pk=job.pk, state=Job.State.WAITING, attempts=job.attempts).update(
                state=Job.State.RUNNING,
                lease=job.lease,
                lease_ends_at=timezone.now() + LEASE,
                attempts=F("attempts") + 1,
            ):
                job.attempts += 1
                return Claim(job, _claim_alike(job))
    return None


def _claim_alike(first: Job) -> list[Job]:
    kind = KINDS.get(first.kind)
    if kind is None or kind.together == 1 or first.attempts > 1:
        return []
    line = Job.objects.filter(queue=first.queue, priority=first.priority, kind=first.kind).order_by("id")
    fresh = line.filter(state=Job.State.WAITING, attempts=0, not_before__lte=timezone.now())
    taken = {"state": Job.State.RUNNING, "lease": first.lease, "lease_ends_at": timezone.now() + LEASE}
    with transaction.atomic():
        jobs = list(fresh.select_for_update(skip_locked=True)[: kind.together - 1])
        Job.objects.filter(pk__in=[job.pk for job in jobs]).update(attempts=1, **taken)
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
    try:
        with _renewing(claim), linking_together():
            KINDS[claim.job.kind].run(claim)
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
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_ends_at__lt=timezone.now())
    for job in expired:
        _give_back(expired.filter(pk=job.pk), job, WORKER_LOST, timedelta())


@transaction.atomic
def retry_job(job: Job) -> None:
    if job.kind in KINDS and Job.objects.filter(pk=job.pk, state=Job.State.FAILED).delete()[0]:
        KINDS[job.kind].enqueue(job.subject)


@transaction.atomic
def _give_back(row: QuerySet[Job], job: Job, error: str, delay: timedelta, excused: bool = False) -> None:
    """An excused attempt is not counted, except for work that cannot begin a second time."""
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
