"""A document's values as the API and the search index get them, and the hooks for the layers above."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from core.models import User
from documents.fields.models import Value
from documents.fulltext.index import set_extra_texts
from documents.models import Document
from documents.storage.positions import PageWords

_ORDER = (F("field").asc(nulls_last=True), "pk")

AFTER_MANY_VALUES: list[Callable[..., None]] = []
"""For the layers above: the values of these documents, one or more and all outside the bin, have changed."""
AFTER_VALUES: list[Callable[[Document], None]] = []
"""The same, for other programs' listeners, which take one document at a time."""
SEARCHABLE: list[Callable[[Sequence[Document]], Iterable[tuple[UUID, str]]]] = []
"""From the layers above: further texts by which documents are found, each with its document's id."""
DOUBTS: dict[str, Callable[[], QuerySet[Any]]] = {}
"""From the layers above: rows that make their `document` wait for a person, as a flagged value does."""
APPROVING: list[Callable[[Document, User], None]] = []
"""A person is approving all that the document shows. Called in that transaction, and may refuse."""
SEEN: list[Callable[[Document], Iterable[str]]] = []
"""From the layers above: a mark for each further thing that an approval covers, which changes with it."""


def values_of(document: Document) -> QuerySet[Value]:
    return Value.objects.filter(document=document).order_by(*_ORDER)


def flagged_values() -> QuerySet[Value]:
    flagged = Value.objects.filter(flag__gt="", document__binned_at=None)
    return flagged.order_by("document__uploaded_at", "document", "field")


def public_values(document: Document) -> dict[str, dict[str, Any]]:
    rows = [] if document.just_stored else list(document.field_values.all())
    # Sorted here, so that a list can fetch all its documents' values at once.
    rows.sort(key=lambda row: (not row.field_id, row.field_id, row.pk))
    return {row.name: public_value(row) for row in rows}


def public_value(row: Value) -> dict[str, Any]:
    return {
        "value": row.value or None,
        "confidence": row.confidence,
        "page": row.page,
        "box": row.box,
        "flag": row.flag or None,
    }


def values_by_document(documents: Iterable[Document]) -> defaultdict[UUID, list[Value]]:
    """Each one's `values_of`, in one query."""
    found = defaultdict(list)
    for row in Value.objects.filter(document__in=documents).order_by(*_ORDER):
        found[row.document_id].append(row)
    return found


def index_values(document: Document) -> None:
    """Call inside the transaction that changes the document's values."""
    index_all_values([document])


def index_all_values(documents: Sequence[Document]) -> None:
    """Make the documents' values searchable and tell the listeners, in the transaction that changes them."""
    if not documents:
        return
    rows = values_by_document(documents)
    texts = {
        one.pk: [text for row in rows[one.pk] if row.value for text in (row.printed, row.value)]
        for one in documents
    }
    for more in SEARCHABLE:
        for pk, text in more(documents):
            texts[pk].append(text)
    with transaction.atomic(savepoint=False):
        set_extra_texts({pk: "\n".join(dict.fromkeys(spellings)) for pk, spellings in texts.items()})
    if kept := [document for document in documents if not document.binned_at]:
        for hook in AFTER_MANY_VALUES:
            hook(*kept)
        for document, listener in product(kept, AFTER_VALUES):
            listener(document)


def position(pages: Mapping[int, PageWords], page: int | None, box: Sequence[float] | None) -> dict[str, Any]:
    """The columns of a value that say where it is."""
    if not page or not box:
        return {"page": None, "box": None, "page_size": None}
    return {"page": page, "box": list(box), "page_size": [pages[page].width, pages[page].height]}
