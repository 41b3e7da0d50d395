"""Durable jobs. The database is the queue's truth; Redis, where there is one, only wakes workers."""

import logging
import threading
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.functional import Promise

from core.auditing.linking import linking_together
from core.models import Job
from core.wakeups import wake

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RETRY_DELAY = timedelta(seconds=5)
STALLED_AFTER = timedelta(seconds=30)
WORKER_LOST = "WorkerLost"


class LeaseLostError(Exception):
    """The job was cancelled or given to another worker, so this one must store nothing."""


@dataclass
class Claim:
    """One worker's hold on one job."""

    job: Job

    @property
    def subject(self) -> str:
        return self.job.subject

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    @contextmanager
    def completing(self) -> Iterator[None]:
        """Store a job's outcome in the transaction that ends the job, so that it is stored once."""
        with transaction.atomic():
            if not self.held().delete()[0]:
                raise LeaseLostError
            yield


KINDS: dict[str, "JobKind"] = {}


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

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    def enqueue(self, subject: object = "") -> None:
        """Add the job, unless the same is already waiting. Call inside the transaction that needs it."""
        same = Job.objects.filter(kind=self.name, subject=str(subject))
        # The UPDATE locks a waiting row, so no worker starts on it before this transaction's data is visible.
        if not same.filter(state=Job.State.WAITING).update(priority=self.priority):
            same.filter(state=Job.State.FAILED).delete()
            Job.objects.create(kind=self.name, subject=str(subject), queue=self.queue, priority=self.priority)
        transaction.on_commit(lambda: wake(self.queue))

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
                return Claim(job)
    return None


def drain(queue: str, limit: int | None = None) -> int:
    """Run a queue's due jobs, and return how many ran."""
    done = 0
    while done != limit and (claim := claim_next(queue)):
        run_claim(claim)
        done += 1
    return done


def run_claim(claim: Claim) -> None:
    try:
        with _renewing(claim), linking_together():
            KINDS[claim.job.kind].run(claim)
        claim.held().delete()
    except LeaseLostError:
        logger.warning("Job %s (%s) is no longer this worker's", claim.job.pk, claim.job)
    except Exception as error:
        # An exception's message can quote a document, so only its type and place are kept.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s (%s) raised %s\n%s", claim.job.pk, claim.job, type(error).__name__, frames)
        _give_back(claim.held(), claim.job, type(error).__name__, RETRY_DELAY * claim.job.attempts)


def sweep() -> None:
    """Free the jobs of workers that stopped renewing their lease."""
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_ends_at__lt=timezone.now())
    for job in expired:
        _give_back(expired.filter(pk=job.pk), job, WORKER_LOST, timedelta())


@transaction.atomic
def retry_job(job: Job) -> None:
    if job.kind in KINDS and Job.objects.filter(pk=job.pk, state=Job.State.FAILED).delete()[0]:
        KINDS[job.kind].enqueue(job.subject)


def stalled_since() -> datetime | None:
    """When the oldest job became due, among the queues that no worker is serving."""
    now = timezone.now()
    starts = []
    for queue in settings.QUEUES:
        jobs = Job.objects.filter(queue=queue).exclude(state=Job.State.FAILED)
        oldest = jobs.order_by("id").values_list("not_before", flat=True).first()
        busy = jobs.filter(state=Job.State.RUNNING, lease_ends_at__gt=now)
        if oldest and now - oldest > STALLED_AFTER and not busy.exists():
            starts.append(oldest)
    return min(starts, default=None)


@transaction.atomic
def _give_back(row: QuerySet[Job], job: Job, error: str, delay: timedelta) -> None:
    kind = KINDS.get(job.kind)
    spent = kind is None or job.attempts >= kind.max_attempts
    state = Job.State.FAILED if spent else Job.State.WAITING
    changed = row.update(state=state, lease=None, error=error, not_before=timezone.now() + delay)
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
