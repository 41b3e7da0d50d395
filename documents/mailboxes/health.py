"""Which mailboxes need an administrator."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from documents.mailboxes.models import LEFT_BEHIND, Arrival, Mailbox


def failing_mailboxes() -> QuerySet[Mailbox]:
    """The active mailboxes whose last check failed, or that have messages which could not be taken."""
    left = Arrival.objects.filter(mailbox=OuterRef("pk"), state__in=LEFT_BEHIND)
    return Mailbox.objects.filter(~Q(fault="") | Exists(left), paused=False)


def failing_count() -> int:
    """Count the failing mailboxes in one query, which reads only indexes."""
    return failing_mailboxes().count()


def with_counts() -> QuerySet[Mailbox]:
    """Every mailbox, with the numbers of its messages that are `waiting` and that were `left` behind."""

    def counted(*states: str) -> Coalesce:
        rows = Arrival.objects.filter(mailbox=OuterRef("pk"), state__in=states).values("mailbox")
        return Coalesce(Subquery(rows.annotate(count=Count("*")).values("count")), 0)

    rows = Mailbox.objects.select_related("unit")
    return rows.annotate(waiting=counted(Arrival.State.WAITING), left=counted(*LEFT_BEHIND))
