"""One list of everything that waits for a reviewer, and the way from one item to the next."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse

from core.models import User
from documents.access import documents_for
from documents.fields.desk.queue import entries
from documents.fields.doctypes.business import Business, business_values
from documents.listing import COUNT_UP_TO, Tally
from documents.models import Document
from documents.workplace.queues import QUEUES, Item, Queue, Waiting


@dataclass(frozen=True)
class Inbox:
    counted: list[Waiting]  # The kinds that have work, and the chosen one.
    chosen: Queue | None
    items: list[Item]  # Oldest first, and at most `COUNT_UP_TO`.
    is_cut: bool


@dataclass(frozen=True)
class Row:
    item: Item
    document: Document
    business: Business
    problems: dict[str, list[str]]  # The names of the values in doubt, by reason.


def gather(user: User, kind: str = "") -> Inbox:
    """Everything, or what the queue with this key holds. One query for each queue."""
    chosen = _queue(kind)
    found = [(queue, queue.oldest(user)) for queue in QUEUES]
    counted = [Waiting(queue, Tally(len(items))) for queue, items in found if items or queue is chosen]
    shown = [item for queue, items in found if chosen in (None, queue) for item in items]
    shown.sort(key=lambda item: item.since)
    return Inbox(counted, chosen, shown[:COUNT_UP_TO], len(shown) > COUNT_UP_TO)


def describe(user: User, items: Sequence[Item]) -> list[Row]:
    documents = documents_for(user).select_related("template_class").in_bulk(item.document for item in items)
    business = business_values(documents.values())
    problems = {entry.document.pk: entry.problems for entry in entries(list(documents.values()))}
    return [
        Row(item, documents[item.document], business[item.document], problems[item.document])
        for item in items
        if item.document in documents
    ]


def next_address(user: User, kind: str = "", after: uuid.UUID | None = None) -> str:
    """Where to work next: the first queue that has work, or the inbox itself if none has.

    A document that is passed over, such as a file whose password nobody knows, leads to what stands behind
    it. Starting from the top again would never get past it.
    """
    stops: list[tuple[uuid.UUID | None, str]] = []
    for queue in [chosen] if (chosen := _queue(kind)) else QUEUES:
        if not queue.loop:
            stops += [(item.document, item.address) for item in queue.oldest(user)]
        elif queue.rows(user).exclude(pk=after).exists():
            stops.append((None, reverse(queue.loop, query={"after": after} if after else None)))
    passed = max((at + 1 for at, (document, _) in enumerate(stops) if after and document == after), default=0)
    return stops[passed][1] if passed < len(stops) else reverse("inbox")


def _queue(kind: str) -> Queue | None:
    return next((queue for queue in QUEUES if queue.key == kind), None)
