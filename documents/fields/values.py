"""A document's values, and the places that show them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.db.models import F, QuerySet

from core.models import User
from documents.fields.models import Value
from documents.fulltext.index import set_extra_text
from documents.models import Document
from documents.storage.positions import PageWords

AFTER_VALUES: list[Callable[[Document], None]] = []
"""For the layers above: the values of a document outside the bin have changed."""
SEARCHABLE: list[Callable[[Document], Iterable[str]]] = []
"""From the layers above: further texts by which a document is found."""
DOUBTS: dict[str, Callable[[], QuerySet[Any]]] = {}
"""From the layers above: rows that make their `document` wait for a person, as a flagged value does."""
APPROVING: list[Callable[[Document, User], None]] = []
"""A person is approving all that the document shows. Called in that transaction, and may refuse."""
SEEN: list[Callable[[Document], Iterable[str]]] = []
"""From the layers above: a mark for each further thing that an approval covers, which changes with it."""


def values_of(document: Document) -> QuerySet[Value]:
    return Value.objects.filter(document=document).order_by(F("field").asc(nulls_last=True), "pk")


def flagged_values() -> QuerySet[Value]:
    flagged = Value.objects.filter(flag__gt="", document__binned_at=None)
    return flagged.order_by("document__uploaded_at", "document", "field")


def public_values(document: Document) -> dict[str, dict[str, Any]]:
    return {
        row.name: public_value(row)
        # Sorted here, so that a list can fetch all its documents' values at once.
        for row in sorted(
            document.field_values.all(), key=lambda row: (not row.field_id, row.field_id, row.pk)
        )
    }


def public_value(row: Value) -> dict[str, Any]:
    return {
        "value": row.value or None,
        "confidence": row.confidence,
        "page": row.page,
        "box": row.box,
        "flag": row.flag or None,
    }


def index_values(document: Document) -> None:
    """Call inside the transaction that changes the document's values."""
    spellings = [text for row in values_of(document) if row.value for text in (row.printed, row.value)]
    spellings += [text for more in SEARCHABLE for text in more(document)]
    set_extra_text(document, "\n".join(dict.fromkeys(spellings)))
    for hook in () if document.binned_at else AFTER_VALUES:
        hook(document)


def position(pages: Mapping[int, PageWords], page: int | None, box: Sequence[float] | None) -> dict[str, Any]:
    """The columns of a value that say where it is."""
    if not page or not box:
        return {"page": None, "box": None, "page_size": None}
    return {"page": page, "box": list(box), "page_size": [pages[page].width, pages[page].height]}
