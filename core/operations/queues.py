"""The queues' figures, for the operations page and the metrics alike."""

from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from core.models import Job
from core.operations.heartbeats import live_workers


def queue_figures() -> list[dict[str, Any]]:
    """A job that awaits its retry is `postponed`, and counts neither as `waiting` nor as the `oldest`."""
    waiting, due = Q(state=Job.State.WAITING), Q(not_before__lte=timezone.now())
    served = list(live_workers().values_list("queues", flat=True))
    return [
        {
            "name": queue,
            "workers": sum(queue in queues for queues in served),
            **Job.objects.filter(queue=queue).aggregate(
                waiting=Count("pk", filter=waiting & due),
                postponed=Count("pk", filter=waiting & ~due),
                running=Count("pk", filter=Q(state=Job.State.RUNNING)),
                failed=Count("pk", filter=Q(state=Job.State.FAILED)),
                oldest=Min("not_before", filter=waiting & due),
            ),
        }
        for queue in settings.QUEUES
    ]
