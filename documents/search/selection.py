"""The documents that a person has chosen in the list."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from core.access import Request
from core.errors import RefusedError
from core.web import valid_ids
from documents.access import visible
from documents.listing import find_documents
from documents.models import Document
from documents.search.lists import Listing, read_list

BATCH = 500


def selected_documents(request: Request) -> QuerySet[Document]:
    """The posted `id`s or, with `all`, whatever fits the filters in the address. Raises RefusedError."""
    if not request.POST.get("all"):
        if not (ids := valid_ids(request.POST.getlist("id"))):
            raise RefusedError("nothing_selected", _("Select at least one document."))
        return visible(request.user, find_documents({})).filter(pk__in=ids)
    found = shown_list(request).documents()
    # What arrived while the list was open was never part of the choice.
    return found.filter(uploaded_at__lte=shown) if (shown := shown_at(request)) else found


def shown_list(request: Request) -> Listing:
    """Read the list in the address, taking "today" as the day when it was drawn. Raises RefusedError."""
    shown = shown_at(request)
    try:
        return read_list(request.GET, request.user, today=timezone.localdate(shown))
    except (RefusedError, OverflowError):
        message = _("The filters are not valid. Correct them and select again.")
        raise RefusedError("invalid_filters", message) from None


def list_filters(request: Request) -> dict[str, Any]:
    """Return the list's cleaned filters. Raises RefusedError if values, a type or a mark narrow it too."""
    if (listing := shown_list(request)).by_values:
        raise RefusedError("invalid_filters", _("The filters are not valid. Correct them and select again."))
    return listing.filters


def shown_at(request: HttpRequest) -> datetime | None:
    """When the list that made the selection was drawn."""
    try:
        return forms.DateTimeField(required=False).clean(request.POST.get("shown_at"))
    except forms.ValidationError:
        raise RefusedError("incomplete", _("The form was incomplete. Select the documents again.")) from None


def at_most(documents: QuerySet[Document], limit: int) -> list[Document]:
    if len(found := list(documents[: limit + 1])) > limit:
        message = _("This action takes at most %(limit)s documents at a time. Narrow the selection.")
        raise RefusedError("too_many", message % {"limit": number_format(limit, force_grouping=True)})
    return found


def in_batches(documents: QuerySet[Document]) -> Iterator[Document]:
    """Yield documents in order, without holding them all in memory or a cursor open during a download."""
    ids = list(documents.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        loaded = Document.objects.select_related("template_class").in_bulk(batch)
        yield from (loaded[pk] for pk in batch if pk in loaded)
