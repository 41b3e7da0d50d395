"""Which webhooks need an administrator, and why."""

from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from core.paging import BoundedPaginator
from documents.webhooks.models import TEST_EVENT, WebhookDelivery, WebhookTarget

State = WebhookDelivery.State


@dataclass(frozen=True)
class Health:
    target: WebhookTarget
    waiting: int
    failed: int
    last_failure: WebhookDelivery | None  # Among the deliveries that have still not arrived.

    @property
    def delivered(self) -> str:
        """The number of deliveries that arrived, capped, since a month's may be millions."""
        return BoundedPaginator(
            self.target.deliveries.filter(state=State.DELIVERED).order_by("pk"), 1, 1
        ).total


def all_webhooks() -> list[Health]:
    return [health_of(target) for target in WebhookTarget.objects.order_by("pk")]


def health_of(target: WebhookTarget) -> Health:
    return Health(
        target,
        target.deliveries.filter(state=State.PENDING).count(),
        target.deliveries.filter(state=State.FAILED).count(),
        last_failure(target),
    )


def last_failure(target: WebhookTarget) -> WebhookDelivery | None:
    latest_first = F("attempted_at").desc(nulls_last=True)
    return _undelivered().filter(target=target).order_by(latest_first).defer("body").first()


def failing_targets() -> QuerySet[WebhookTarget]:
    """The active targets with a delivery that was tried and has not arrived, whether it waits or failed."""
    return WebhookTarget.objects.filter(Exists(_undelivered().filter(target=OuterRef("pk"))), paused=False)


def _undelivered() -> QuerySet[WebhookDelivery]:
    """The deliveries that were tried and have not arrived.

    A failed test counts until another gets through.
    """
    since = WebhookDelivery.objects.filter(
        target=OuterRef("target"), state=State.DELIVERED, queued_at__gt=OuterRef("queued_at")
    )
    return WebhookDelivery.objects.filter(
        Q(state=State.FAILED) | Q(attempted_at__isnull=False),
        ~Q(event=TEST_EVENT) | ~Exists(since),
        state__in=[State.PENDING, State.FAILED],
    )
