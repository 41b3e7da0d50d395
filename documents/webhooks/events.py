"""Telling the targets what happened. Call these inside the transaction that makes the change."""

import json
from typing import Any

from django.utils import timezone

from documents.models import Document
from documents.webhooks.jobs import queue_deliveries
from documents.webhooks.models import Event, WebhookDelivery, WebhookTarget


def announce(event: Event, *documents: Document) -> None:
    data = _ids if event == Event.READY else _public
    for target in WebhookTarget.objects.all() if documents else ():
        if event in target.events:
            deliveries = [new_delivery(target, event, data(document), document) for document in documents]
            queue_deliveries(deliveries, max(timezone.now(), target.resting_until))


def announce_results(*documents: Document) -> None:
    announce(Event.CLASSIFIED, *documents)


def announce_values(document: Document, *others: Document) -> None:
    announce(Event.VALUES, document, *others)


def announce_ready(*documents: Document) -> None:
    announce(Event.READY, *documents)


def new_delivery(
    target: WebhookTarget, event: str, data: dict[str, Any], document: Document | None = None
) -> WebhookDelivery:
    delivery = WebhookDelivery(target=target, document=document, event=event)
    moment = delivery.created_at.isoformat()
    delivery.body = json.dumps({"id": str(delivery.pk), "type": event, "timestamp": moment, "data": data})
    delivery.save(force_insert=True)
    return delivery


def _ids(document: Document) -> dict[str, Any]:
    return {"id": str(document.pk), "external_id": document.external_id}


def _public(document: Document) -> dict[str, Any]:
    """The data of an event. It has no file name, text or value: the receiver fetches those with its token."""
    return {
        "id": str(document.pk),
        "external_id": document.external_id,
        "version": document.version,
        "status": document.status,
        "reason": document.reason,
        "class": document.template_class.path if document.template_class else None,
        "class_id": document.template_class_id,
        "confidence": document.confidence,
    }
