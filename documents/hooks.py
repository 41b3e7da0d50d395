"""Where `documents` calls the apps nested in it. Each call that changes something is inside a transaction."""

import enum
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from documents.models import Document
from models_registry.models import TemplateClass


class Way(enum.StrEnum):
    """The ways in which a document can go."""

    BIN = "bin"  # It can still be restored.
    ERASURE = "erasure"  # By an administrator: out of the bin, or at a person's request.
    DISPOSAL = "disposal"  # By an approved batch.


class Store(NamedTuple):
    """Rows that keep redacted text or words from it, and how to redact one again, given its primary key."""

    rows: Callable[[], QuerySet[Any]]
    redo: Callable[[Any], None]  # It is called outside any transaction, and the row may have gone.


AFTER_CLASSIFICATION: list[Callable[[Sequence[Document]], None]] = []
"""The documents have been read, or their class or status has changed, or they entered or left the bin."""

MAY_DELETE: list[Callable[[Sequence[Document], Way], Mapping[uuid.UUID, str]]] = []
"""Why some of the documents must stay. Asked inside a transaction, the answer holds until that ends."""

ERASE: list[Callable[[Sequence[Document]], None]] = []
"""The documents' rows are about to be deleted: remove whatever does not go with them."""

AFTER_REASSIGNMENT: list[Callable[[TemplateClass, TemplateClass], None]] = []
"""A merge or a division has moved documents from the first class to the second."""

REDACTED_STORES: dict[str, Store] = {}
"""What is redacted again after an upgrade, once the documents' summaries have been."""

AFTER_REDACTION: list[Callable[[], object]] = []
"""Every store has been redacted again."""

RESULT_PARTS: dict[str, Callable[[Document], object]] = {}
"""Further keys of a document in the API."""


def after_classification(*documents: Document) -> None:
    for hook in AFTER_CLASSIFICATION if documents else ():
        hook(documents)


def obstacles(documents: Sequence[Document], way: Way) -> dict[uuid.UUID, str]:
    """A translated reason for each of the documents that may not go this way."""
    return {pk: reason for hook in MAY_DELETE for pk, reason in hook(documents, way).items()}
