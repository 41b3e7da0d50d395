"""What administrators do with targets. An address may hold a token, so the audit log has only its host."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models.functions import Least
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.encryption import encrypt
from core.errors import ConflictError, RefusedError
from core.models import Job, User
from core.wakeups import wake
from documents.webhooks.addresses import allowed_addresses, parse_url
from documents.webhooks.events import new_delivery
from documents.webhooks.jobs import DELAYS, DELIVER, State, jobs_of, queue_deliveries
from documents.webhooks.models import TEST_EVENT, Event, WebhookTarget
from documents.webhooks.sending import new_secret

ADDED = Action("webhook_added", gettext_lazy("Added a webhook"))
CHANGED = Action("webhook_changed", gettext_lazy("Changed a webhook"))
PAUSED = Action("webhook_paused", gettext_lazy("Paused a webhook"))
RESUMED = Action("webhook_resumed", gettext_lazy("Resumed a webhook"))
REKEYED = Action("webhook_secret_replaced", gettext_lazy("Replaced a webhook's secret"))
REMOVED = Action("webhook_removed", gettext_lazy("Removed a webhook"))


def add_target(url: str, events: Sequence[str], *, by: User | None) -> WebhookTarget:
    host, secret = _checked_host(url, events), encrypt(new_secret())
    with transaction.atomic():
        target = WebhookTarget.objects.create(url=url, events=list(events), encrypted_secret=secret)
        ADDED.record(by, target.pk, host=host, events=target.events)
    return target


def change_target(target: WebhookTarget, url: str, events: Sequence[str], *, by: User | None) -> None:
    host = _checked_host(url, events, target.pk)
    with transaction.atomic():
        _update(target, url=url, events=list(events))
        CHANGED.record(by, target.pk, host=host, events=target.events)


@transaction.atomic
def pause_target(target: WebhookTarget, *, by: User | None) -> None:
    """Pause a target. Its events are kept, and sent when it is resumed."""
    _update(target, paused=True)
    PAUSED.record(by, target.pk)


@transaction.atomic
def resume_target(target: WebhookTarget, *, by: User | None) -> None:
    now = timezone.now()
    _update(target, paused=False, resting_until=now)
    jobs_of(target).delete()
    pending = target.deliveries.filter(state=State.PENDING)
    pending.update(queued_at=now)
    queue_deliveries(pending.order_by("created_at").only("target"), now)
    RESUMED.record(by, target.pk)


@transaction.atomic
def replace_secret(target: WebhookTarget, *, by: User | None) -> None:
    _update(target, encrypted_secret=encrypt(new_secret()))
    REKEYED.record(by, target.pk)


@transaction.atomic
def remove_target(target: WebhookTarget, *, by: User | None) -> None:
    _update(target, paused=True)
    jobs_of(target).delete()
    REMOVED.record(by, target.pk, host=parse_url(target.url).host)
    target.delete()


@transaction.atomic
def send_test(target: WebhookTarget) -> None:
    """Queue a test event. It gets one attempt, even while the target is paused."""
    queue_deliveries([new_delivery(target, TEST_EVENT, {})], timezone.now())


@transaction.atomic
def send_waiting(target: WebhookTarget) -> int:
    """Bring the waiting deliveries' next attempts forward. Such an attempt is never a delivery's last."""
    now = timezone.now()
    _update(target, resting_until=now)
    if target.paused:
        raise ConflictError("webhook_paused", _("The webhook is paused. Resume it to send its deliveries."))
    pending = target.deliveries.filter(state=State.PENDING)
    if not (count := pending.update(queued_at=now, attempts=Least("attempts", len(DELAYS) - 1))):
        raise ConflictError("none_waiting", _("No delivery is waiting."))
    jobs_of(target).filter(state=Job.State.WAITING, not_before__gt=now).update(not_before=now)
    transaction.on_commit(lambda: wake(DELIVER.queue))
    return count


@transaction.atomic
def retry_deliveries(target: WebhookTarget, only: uuid.UUID | None = None) -> int:
    """Give the failed deliveries, or `only` one of them, a new day of attempts under the same ids."""
    now = timezone.now()
    _update(target, resting_until=now)
    failed = target.deliveries.filter(state=State.FAILED)
    failed = failed.filter(pk=only) if only else failed
    if not (deliveries := list(failed.order_by("created_at").only("target"))):
        raise ConflictError("not_failed", _("There is no failed delivery to retry."))
    queue_deliveries(deliveries, now)
    return failed.update(state=State.PENDING, attempts=0, queued_at=now)


def undecryptable_secrets() -> list[str]:
    """Name the targets whose secrets no key of this installation fits."""
    return [f"webhook {target.pk}" for target in WebhookTarget.objects.order_by("pk") if not target.can_sign]


def _checked_host(url: str, events: Sequence[str], pk: int | None = None) -> str:
    """Validate a target and return its host. Call outside a transaction: resolving can take seconds."""
    if not events or not set(events) <= set(Event.values):
        raise RefusedError("no_events", _("Choose at least one event."))
    endpoint = parse_url(url)
    if WebhookTarget.objects.filter(url=url).exclude(pk=pk or 0).exists():
        raise ConflictError("webhook_exists", _("That address already has a webhook."))
    allowed_addresses(endpoint)
    return endpoint.host


def _update(target: WebhookTarget, **values: object) -> None:
    """Update a target and reload it. This locks its row, which must come before its jobs and deliveries."""
    if not WebhookTarget.objects.filter(pk=target.pk).update(**values):
        raise ConflictError("webhook_removed", _("The webhook was removed."))
    target.refresh_from_db()
