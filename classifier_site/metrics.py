"""Prometheus metrics. They are read from the database and the services, so every process gives the same."""

from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.utils import timezone
from ninja import Router
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from core.access import ADMINS
from core.api import ApiRequest, Token
from core.operations.heartbeats import live_workers
from core.operations.queues import queue_figures
from core.operations.services import check_services, free_bytes
from documents.mailboxes.health import failing_count
from documents.models import Document, Status
from documents.webhooks.health import last_failure
from documents.webhooks.models import WebhookDelivery, WebhookTarget

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
QUEUE_GAUGES = {
    "waiting": ("queue_depth", "Jobs that are due and wait for a worker."),
    "postponed": ("queue_postponed", "Jobs that wait for a later time."),
    "retrying": ("queue_retrying", "Jobs that met an error and are tried again."),
    "running": ("queue_running", "Jobs that a worker holds."),
    "failed": ("queue_failed", "Jobs that have used up their attempts."),
    "workers": ("queue_workers", "Live workers that serve the queue."),
}

router = Router(tags=["operations"], auth=Token(ADMINS))


@router.get("/metrics", url_name="metrics")
def get_metrics(request: ApiRequest) -> HttpResponse:
    """In Prometheus's text format. Also at `/metrics`."""
    body = generate_latest(Figures())
    return HttpResponse(body, content_type=CONTENT_TYPE, headers={"Cache-Control": "no-store"})


class Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _gauge("build_info", "The version that answers.", "version", {version("triagem"): 1})
        yield from _queues()
        yield GaugeMetricFamily("triagem_workers", "Live workers.", live_workers().count())
        services = {service.name: service.up for service in check_services()}
        yield _gauge("service_up", "Whether the site can use it.", "service", services)
        if (free := free_bytes()) is not None:
            yield GaugeMetricFamily("triagem_storage_free_bytes", "Room on the files' disk.", free)
        # Each count is read from an index, where one count of those outside the bin would read every row.
        every = Document.with_binned.all()
        stored = _counted(every, "status")
        stored.subtract(every.filter(binned_at__isnull=False).values_list("status", flat=True))
        statuses = {status: stored[status] for status in Status.values}
        yield _gauge("documents", "Documents outside the bin.", "status", statuses)
        yield _deliveries()
        yield _failing_webhooks()
        yield GaugeMetricFamily("triagem_mailboxes_failing", "Mailboxes that need a person.", failing_count())


def _queues() -> Iterator[GaugeMetricFamily]:
    queues = queue_figures()
    for key, (name, text) in QUEUE_GAUGES.items():
        yield _gauge(name, text, "queue", {queue["name"]: queue[key] for queue in queues})
    now = timezone.now()
    waits = {queue["name"]: (now - (queue["oldest"] or now)).total_seconds() for queue in queues}
    yield _gauge("queue_oldest_wait_seconds", "How long the oldest due job has waited.", "queue", waits)


def _deliveries() -> GaugeMetricFamily:
    text = "Webhook deliveries that are still kept."
    gauge = GaugeMetricFamily("triagem_webhook_deliveries", text, labels=["target", "state"])
    for target in WebhookTarget.objects.order_by("pk"):
        counts = _counted(target.deliveries.all(), "state")
        for state in WebhookDelivery.State.values:
            gauge.add_metric([str(target.pk), state], counts[state])
    return gauge


def _failing_webhooks() -> GaugeMetricFamily:
    text = "Whether an active webhook has a delivery that was tried and has not arrived."
    gauge = GaugeMetricFamily("triagem_webhook_failing", text, labels=["target", "cause"])
    for target in WebhookTarget.objects.order_by("pk"):
        last = None if target.paused else last_failure(target)
        cause = "" if last is None else f"http_{last.http_status}" if last.http_status else last.fault
        gauge.add_metric([str(target.pk), cause], last is not None)
    return gauge


def _counted(rows: QuerySet[Any], column: str) -> Counter[str]:
    return Counter(dict(rows.values_list(column).annotate(count=Count("*"))))


def _gauge(name: str, text: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"triagem_{name}", text, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
