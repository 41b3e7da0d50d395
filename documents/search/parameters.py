"""The list page's filters, as the API takes them."""

from typing import Any, ClassVar

from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext as _
from ninja import Field, Schema

from core.cursors import LARGEST_ID, Paging
from core.errors import RefusedError
from core.models import User
from core.text import storable
from documents.forms import FilterForm
from documents.listing import STATUS_FILTERS, sort_key
from documents.models import Document
from documents.search.lists import Listing, read_list
from documents.taxonomy.finding import class_at
from models_registry.classes import class_by_id
from models_registry.models import TemplateClass

DAY = "2025-12-31, 31/12/2025, 12/2025 or today-7; the day itself counts."
FIELD = "A field's name, or @customer, @taxpayer, @number, @start, @end or @total."


class Filters(Schema):
    q: str = Field("", description='In the text, file name or external id: words, "a phrase", prefix*.')
    status: str = Field("", description=", ".join(STATUS_FILTERS))
    path: str = Field("", alias="class", description="A template's path. The templates below it count too.")
    class_id: int | None = Field(None, ge=1, le=LARGEST_ID, description="In place of `class`.")
    external_id: str = Field("", description="Exactly this one.")
    unit: str = Field("", description="Part of its name, whatever the case and accents.")
    date_from: str = Field("", description=DAY)
    date_to: str = Field("", description=DAY)
    uploaded_from: str = Field("", description=DAY)
    uploaded_to: str = Field("", description=DAY)


class DocumentFilters(Filters, Paging):
    prefixes: ClassVar[tuple[str, ...]] = ("from.", "to.", "is.")

    type: str = Field("", description="A document type's id or name.")
    mark: str = Field("", description="Such as ready or duplicate.")
    view: str = Field("", description="A saved view's id. Other parameters take the place of its own.")
    sort: str = Field("", description=f"{FIELD} Descending after a minus sign. Missing values come last.")
    column: list[str] = Field([], description=f"{FIELD} Each is given in the documents' `columns`.")
    doubtful: str = Field("", description="1 gives the documents that `in_doubt` counts.")


def cleaned_filters(given: Filters) -> dict[str, Any]:
    """Validate the API's filters into the list form's values, plus the external id. Raises RefusedError."""
    form = FilterForm(given.model_dump())
    if not form.is_valid():
        faults = "; ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items())
        raise RefusedError("invalid_request", faults)
    return {**form.cleaned_data, "template": _named_class(given), "external_id": storable(given.external_id)}


def asked_list(given: DocumentFilters, viewer: User | None, sent: QueryDict | None = None) -> Listing:
    """Build the list that the API asks for.

    `sent` is the query, for filters by value. Raises RefusedError.
    """
    query = sent.copy() if sent else QueryDict(mutable=True)
    for name, value in given.model_dump(exclude={"class_id", "limit"}).items():
        query.setlist(name, value if isinstance(value, list) else [value])
    if node := _named_class(given):
        query["template"] = str(node.pk)
    exactly = Q(external_id=storable(given.external_id)) & ~Q(external_id="") if given.external_id else Q()
    return read_list(query, viewer, also=exactly)


def filtered_documents(
    given: DocumentFilters, viewer: User | None = None
) -> tuple[QuerySet[Document], list[str]]:
    """The documents, and the order that the list page gives them when it is not sorted by a value."""
    listing = asked_list(given, viewer)
    return listing.documents(), [f"-{sort_key(listing.filters)}", "-pk"]


def _named_class(given: Filters) -> TemplateClass | None:
    named = {class_by_id(given.class_id)} if given.class_id else set()
    if given.path:
        named.add(class_at(given.path))
    if None in named or len(named) > 1:
        raise RefusedError("no_class", _("No template has that path or id."))
    return next(iter(named), None)
