"""Each active mailbox has a job, which takes one batch and queues the next."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind, due_jobs
from core.models import Job
from documents.jobs import READ
from documents.mailboxes.faults import REFUSALS, Fault, MailboxError
from documents.mailboxes.models import Mailbox
from documents.mailboxes.taking import OvertakenError, take_batch, unchanged

INTERVAL = timedelta(minutes=1)
AFTER_REFUSAL = timedelta(minutes=15)
LONGEST_WAIT = timedelta(hours=1)
MOST_UNREAD = 200  # With so many documents still to be read, more would only delay people's uploads.
WHILE_READING = timedelta(seconds=10)


def checks_of(mailbox: Mailbox) -> QuerySet[Job]:
    return Job.objects.filter(kind=CHECK.name, subject=str(mailbox.pk)).exclude(state=Job.State.FAILED)


def resume_checks() -> None:
    """Give a job to each active mailbox that has none."""
    for mailbox in Mailbox.objects.filter(paused=False):
        if not checks_of(mailbox).exists():
            CHECK.enqueue(mailbox.pk)


def readers_are_behind() -> bool:
    return due_jobs(READ.queue).filter(priority__gte=READ.priority)[MOST_UNREAD:].exists()


def back_off(fault: str, failures: int) -> timedelta:
    first = AFTER_REFUSAL if fault in REFUSALS else INTERVAL
    return min(first * 2 ** min(failures - 1, 10), LONGEST_WAIT)


def _check(claim: Claim) -> None:
    if (mailbox := Mailbox.objects.filter(pk=claim.subject, paused=False).first()) is None:
        return
    if readers_are_behind():
        with claim.completing():
            _queue_next(mailbox, WHILE_READING)
        return
    more, error = False, None
    try:
        more = take_batch(mailbox)
    except MailboxError as met:
        error = met
    except OvertakenError:
        more = True
    with transaction.atomic():
        current = unchanged(mailbox).select_for_update().first()
        with claim.completing():
            if current:
                _record(current, error, more)
            elif Mailbox.objects.filter(pk=mailbox.pk, paused=False).exists():
                _queue_next(mailbox, timedelta())


def _record(mailbox: Mailbox, error: MailboxError | None, more: bool = False) -> None:
    now = timezone.now()
    if error:
        failures = mailbox.failures + 1
        unchanged(mailbox).update(
            checked_at=now, fault=error.fault, fault_detail=error.detail, failures=failures
        )
        _queue_next(mailbox, back_off(error.fault, failures))
    else:
        unchanged(mailbox).update(checked_at=now, worked_at=now, fault="", fault_detail="", failures=0)
        _queue_next(mailbox, timedelta() if more else INTERVAL)


def _queue_next(mailbox: Mailbox, delay: timedelta) -> None:
    """Queue the mailbox's next check, unless someone has asked for one meanwhile."""
    if not checks_of(mailbox).filter(state=Job.State.WAITING).exists():
        CHECK.enqueue_later(mailbox.pk, delay)


def _stopped(subject: str) -> None:
    if mailbox := Mailbox.objects.filter(pk=subject, paused=False).first():
        _record(mailbox, MailboxError(Fault.INTERNAL))


CHECK = JobKind("check_mailbox", _("Check a mailbox"), _check, "notify", on_failure=_stopped)
