"""The list page's filters, as the API takes them."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from ninja import Field, Schema

from core.cursors import LARGEST_ID, Paging
from core.errors import RefusedError
from core.models import User
from core.text import storable
from documents.access import visible
from documents.forms import FilterForm
from documents.listing import STATUS_FILTERS, find_documents, sort_key
from documents.models import Document
from documents.taxonomy.finding import class_at
from models_registry.classes import class_by_id
from models_registry.models import TemplateClass

DAY = "2025-12-31 or 31/12/2025; the day itself counts."


class Filters(Schema):
    q: str = Field("", description='In the text, file name or external id: words, "a phrase", prefix*.')
    status: str = Field("", description=", ".join(STATUS_FILTERS))
    path: str = Field("", alias="class", description="A class's path. The classes below it count too.")
    class_id: int | None = Field(None, ge=1, le=LARGEST_ID, description="In place of `class`.")
    external_id: str = Field("", description="Exactly this one.")
    unit: str = Field("", description="Part of its name, whatever the case and accents.")
    date_from: str = Field("", description=DAY)
    date_to: str = Field("", description=DAY)
    uploaded_from: str = Field("", description=DAY)
    uploaded_to: str = Field("", description=DAY)


class DocumentFilters(Filters, Paging):
    pass


def cleaned_filters(given: Filters) -> dict[str, Any]:
    """As the list page's form gives them, with the external id. Raises RefusedError."""
    form = FilterForm(given.model_dump())
    if not form.is_valid():
        faults = "; ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items())
        raise RefusedError("invalid_request", faults)
    return {**form.cleaned_data, "template": _named_class(given), "external_id": storable(given.external_id)}


def filtered_documents(
    given: DocumentFilters, viewer: User | None = None
) -> tuple[QuerySet[Document], list[str]]:
    """The documents, and the order that the list page gives them."""
    filters = cleaned_filters(given)
    found = visible(viewer, find_documents(filters))
    if given.external_id:
        found = found.filter(external_id=filters["external_id"]).exclude(external_id="")
    return found, [f"-{sort_key(filters)}", "-pk"]


def _named_class(given: Filters) -> TemplateClass | None:
    named = {class_by_id(given.class_id)} if given.class_id else set()
    if given.path:
        named.add(class_at(given.path))
    if None in named or len(named) > 1:
        raise RefusedError("no_class", _("No template has that path or id."))
    return next(iter(named), None)
