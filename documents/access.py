"""The gate: the documents that a user may see, and the rows that belong to them.

Whatever shows or changes documents for a user starts here. Workers, listeners and the guard on deletion
do not, since templates, holds and periods span all units.
"""

import uuid
from typing import TypeVar

from django.db.models import Manager, Model, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from core.models import User
from documents.models import Document

Row = TypeVar("Row", bound=Model)


def seen_by(user: User | None, path: str = "") -> Q:
    """The condition on a document, or on a row that reaches one by `path`. None is the command line."""
    if user is None or not user.is_confined:
        return Q()
    return Q(**{f"{path}__unit__in" if path else "unit__in": user.unit_names})


def visible(user: User | None, rows: QuerySet[Row] | Manager[Row], path: str = "document") -> QuerySet[Row]:
    """Narrow documents, or rows that reach a document by `path`, to those that the user may see."""
    return rows.filter(seen_by(user, "" if rows.model is Document else path))


def documents_for(user: User | None) -> QuerySet[Document]:
    """The user's documents outside the bin."""
    return visible(user, Document.objects)


def document_for(user: User | None, pk: uuid.UUID | str) -> Document:
    """Fetch one document. Another unit's raises Http404, exactly as an id that never existed does."""
    try:
        return get_object_or_404(documents_for(user), pk=uuid.UUID(str(pk)))
    except ValueError:
        raise Http404 from None


def may_see(user: User | None, document: Document) -> bool:
    return user is None or not user.is_confined or document.unit in user.unit_names
