"""The queues' figures, for the pages and the metrics alike."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from core.models import Job
from core.operations.heartbeats import live_workers

STALLED_AFTER = timedelta(seconds=30)

_RETRYING = ~Q(error="") & ~Q(state=Job.State.FAILED)


def queue_figures() -> list[dict[str, Any]]:
    """Count each queue's workers, and its jobs by state.

    A job whose time has not come is `postponed`, and counts neither as `waiting` nor as the `oldest`. One
    whose worker has died is `waiting`, though its row says otherwise until another worker sweeps.
    """
    now = timezone.now()
    running, lost = Q(state=Job.State.RUNNING), Q(state=Job.State.RUNNING, lease_ends_at__lt=now)
    waiting, due = Q(state=Job.State.WAITING) | lost, Q(not_before__lte=now)
    served = list(live_workers().values_list("queues", flat=True))
    return [
        {
            "name": queue,
            "workers": sum(queue in queues for queues in served),
            **Job.objects.filter(queue=queue).aggregate(
                waiting=Count("pk", filter=waiting & due),
                postponed=Count("pk", filter=waiting & ~due),
                running=Count("pk", filter=running & ~lost),
                retrying=Count("pk", filter=_RETRYING),
                failed=Count("pk", filter=Q(state=Job.State.FAILED)),
                oldest=Min("not_before", filter=waiting & due),
            ),
        }
        for queue in settings.QUEUES
    ]


def retrying_jobs() -> list[dict[str, Any]]:
    """Group the jobs that are tried again by kind and error, each with its `count` and `since` when."""
    groups = Job.objects.filter(_RETRYING).values("kind", "error")
    counted = groups.annotate(count=Count("pk"), since=Min("created_at"))
    return [dict(row) for row in counted.order_by("since")[:50]]


def stalled_since() -> datetime | None:
    """Find when the oldest job became due, among the queues that no worker is serving."""
    now = timezone.now()
    served = {queue for queues in live_workers().values_list("queues", flat=True) for queue in queues}
    starts = []
    for queue in set(settings.QUEUES) - served:
        jobs = Job.objects.filter(queue=queue).exclude(state=Job.State.FAILED)
        overdue = jobs.filter(not_before__lt=now - STALLED_AFTER).order_by("id")
        oldest = overdue.values_list("not_before", flat=True).first()
        if oldest and not jobs.filter(state=Job.State.RUNNING, lease_ends_at__gt=now).exists():
            starts.append(oldest)
    return min(starts, default=None)
