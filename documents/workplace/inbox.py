"""One list of everything that waits for a reviewer, and the way from one item to the next."""

import uuid
from collections.abc import Iterator, Sequence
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
    """List everything that waits for the user, or only the queue with this key. One query for each queue."""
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
    stops: Iterator[Item | Queue] = _stops(user, [chosen] if (chosen := _queue(kind)) else QUEUES, after)
    if after:
        every = list(stops)
        own = (at for at, stop in enumerate(every, 1) if isinstance(stop, Item) and stop.document == after)
        stops = iter(every[max(own, default=0) :])
    match next(stops, None):
        case Item() as item:
            return item.address
        case Queue() as queue:
            return reverse(queue.loop, query={"after": after} if after else None)
    return reverse("inbox")


def _stops(user: User, queues: Sequence[Queue], besides: uuid.UUID | None) -> Iterator[Item | Queue]:
    """Yield what is to be worked through, in order: each item, or a whole queue if it hands out its own."""
    for queue in queues:
        if not queue.loop:
            yield from queue.oldest(user)
        elif queue.rows(user).exclude(pk=besides).exists():
            yield queue


def _queue(kind: str) -> Queue | None:
    return next((queue for queue in QUEUES if queue.key == kind), None)
