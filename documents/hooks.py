"""Where a lower layer calls higher ones. `documents.apps` registers the listeners.

Each call that changes something is inside a transaction.
"""

import datetime
import enum
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from core.models import User
from documents.models import Decision, Document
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

AFTER_TREE_CHANGE: list[Callable[[TemplateClass], None]] = []
"""Documents have come into the class, or it has moved. AFTER_CLASSIFICATION follows for each, in batches."""

AFTER_CHECKING: list[Callable[[Sequence[uuid.UUID]], None]] = []
"""With the same class and values, these documents have gained or lost a doubt: a bundle, a sum, a dispute."""

AFTER_REDATING: list[Callable[[Document, datetime.date | None], None]] = []
"""The document's own date is no longer this one."""

AFTER_INDEXING: list[Callable[[Sequence[Document]], None]] = []
"""What a search or a filter finds the documents by has changed."""

IN_PROCESS: list[Callable[[Document, str, User | None], None]] = []
"""Its sender says that the document belongs to the process with this number."""

MESSAGE_RECEIVED: list[Callable[[Document, str, bool], None]] = []
"""An e-mail message has come, perhaps again, in this process and for retention only or not. The listener
queues its reading, once its attachments are documents."""

AFTER_SPLIT: list[Callable[[Document, Sequence[Document], User], None]] = []
"""The PDF's pages are now in these parts too. It still has its template."""

BEFORE_REJOINING: list[Callable[[Document, Sequence[Document], User], None]] = []
"""A split is being undone, and these parts are about to go to the bin. A hook may refuse."""

AFTER_TEACHING: list[Callable[[Decision], None]] = []
"""One person's decision has just made its document an example."""

UNIT_RENAMED: list[Callable[[str, str], None]] = []
"""The documents and users of the first unit now have the second name. In a merge, both rows still exist."""

REDACTED_STORES: dict[str, Store] = {}
"""What is redacted again after an upgrade, once the documents' summaries have been."""

AFTER_REDACTION: list[Callable[[], object]] = []
"""Every store has been redacted again."""

UNTAUGHT_FIELDS: list[Callable[[], Mapping[int, list[str]]]] = []
"""By the id of each template that has been taught a field, the names of the required ones that it lacks."""

RESULT_PARTS: dict[str, Callable[[Document], object]] = {}
"""Further keys of a document in the API."""

LISTED_PARTS: list[Callable[[Sequence[Document]], Mapping[uuid.UUID, Mapping[str, object]]]] = []
"""The same, where the keys of a whole page of documents are worked out together."""


def after_classification(*documents: Document) -> None:
    for hook in AFTER_CLASSIFICATION if documents else ():
        hook(documents)


def after_checking(ids: Iterable[uuid.UUID]) -> None:
    listed = list(ids)
    for hook in AFTER_CHECKING if listed else ():
        hook(listed)


def obstacles(documents: Sequence[Document], way: Way) -> dict[uuid.UUID, str]:
    """A translated reason for each of the documents that may not go this way."""
    return {pk: reason for hook in MAY_DELETE for pk, reason in hook(documents, way).items()}
