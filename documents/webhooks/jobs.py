"""Each pending delivery has a job, which makes one attempt and queues the next."""

import time
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.models import Job
from core.wakeups import wake
from documents.models import Document
from documents.webhooks.models import TEST_EVENT, Fault, WebhookDelivery, WebhookTarget
from documents.webhooks.sending import Answer, send

State = WebhookDelivery.State

DELAYS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 40, 120, 240, 420, 600)]  # A day in all.
GIVE_UP_AFTER = timedelta(hours=25)
REST = timedelta(minutes=1)
SLOW_SECONDS = 2
KEPT_FOR = timedelta(days=30)


def queue_deliveries(deliveries: Iterable[WebhookDelivery], not_before: datetime) -> None:
    """Queue a job for each delivery, inside a transaction. Unlike `enqueue`, this locks no shared row."""
    jobs = [
        Job(
            kind=DELIVER.name, subject=f"{one.target_id}:{one.pk}", queue=DELIVER.queue, not_before=not_before
        )
        for one in deliveries
    ]
    Job.objects.bulk_create(jobs, batch_size=500)
    transaction.on_commit(lambda: wake(DELIVER.queue))


def jobs_of(target: WebhookTarget) -> QuerySet[Job]:
    return Job.objects.filter(kind=DELIVER.name, subject__startswith=f"{target.pk}:")


def forget_deliveries(documents: Sequence[Document]) -> None:
    """Drop the jobs of the deliveries that go with these documents."""
    _drop_jobs(WebhookDelivery.objects.filter(document__in=documents, state=State.PENDING))


def _drop_jobs(deliveries: QuerySet[WebhookDelivery]) -> None:
    """Delete the deliveries' waiting jobs. A running one finds nothing pending, and queues no other."""
    subjects = [f"{target}:{pk}" for target, pk in deliveries.values_list("target", "pk")]
    idle = Job.objects.filter(kind=DELIVER.name).exclude(state=Job.State.RUNNING)
    for start in range(0, len(subjects), 500):
        idle.filter(subject__in=subjects[start : start + 500]).delete()


def _pending(subject: str) -> QuerySet[WebhookDelivery]:
    return WebhookDelivery.objects.filter(pk=subject.partition(":")[2], state=State.PENDING)


def _deliver(claim: Claim) -> None:
    WebhookDelivery.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    if (delivery := _pending(claim.subject).first()) is None:
        return  # Given up, or gone with its document or its target.
    if (target := WebhookTarget.objects.filter(pk=delivery.target_id).first()) is None:
        delivery.delete()
        return
    if target.paused and delivery.event != TEST_EVENT:
        return  # Resuming queues it again.
    started = time.monotonic()
    if target.can_sign:
        answer = send(target.url, target.secret, str(delivery.pk), delivery.body.encode())
    else:
        answer = Answer(fault=Fault.SECRET)
    costly = answer.status is None or time.monotonic() - started > SLOW_SECONDS
    with transaction.atomic():
        # The target before its jobs, as everywhere.
        locked = WebhookTarget.objects.select_for_update().filter(pk=target.pk).first()
        with claim.completing():
            if locked:
                _record(claim.subject, delivery, answer)
                if costly and not answer.accepted and delivery.event != TEST_EVENT:
                    _rest(locked, answer)


def _record(subject: str, delivery: WebhookDelivery, answer: Answer) -> None:
    now = timezone.now()
    spent = delivery.attempts >= len(DELAYS) or delivery.event == TEST_EVENT
    state = State.DELIVERED if answer.accepted else State.FAILED if spent else State.PENDING
    outcome = {"attempted_at": now, "http_status": answer.status, "fault": answer.fault}
    stored = _pending(subject).update(state=state, attempts=delivery.attempts + 1, **outcome)
    if stored and state == State.PENDING:
        queue_deliveries([delivery], now + DELAYS[delivery.attempts])


def _rest(target: WebhookTarget, answer: Answer) -> None:
    """Put off all of a dead target's deliveries, so that it costs the queue only one timeout a minute."""
    until = target.resting_until = timezone.now() + REST
    target.save(update_fields=["resting_until"])
    jobs_of(target).filter(state=Job.State.WAITING, not_before__lt=until).update(not_before=until)
    overdue = target.deliveries.filter(state=State.PENDING, queued_at__lt=timezone.now() - GIVE_UP_AFTER)
    _drop_jobs(overdue)
    overdue.update(state=State.FAILED, http_status=answer.status, fault=answer.fault)


DELIVER = JobKind("deliver_webhook", _("Deliver a webhook"), _deliver, "notify")
