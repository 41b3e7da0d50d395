"""The parameters of a list's address, and how a saved view becomes them."""

import re
from collections.abc import Collection

from django.http import QueryDict
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.models import Unit, User
from core.units import unit_key
from documents.fields.columns.catalogue import Catalogue
from documents.fields.columns.filtering import SIDES
from documents.fields.columns.models import SavedView, views_for
from documents.forms import FilterForm
from models_registry.classes import class_by_id

FILTERS = (*FilterForm.base_fields, "unit_id", "type", "mark", "doubtful")
LAYOUT = ("column", "sort")
EDITING = "editing"  # The saved view that a list started from.
NO_COLUMNS = "@none"


def bound_of(parameter: str) -> tuple[str, str] | None:
    """The side and the field of a parameter such as "from.fim_vigencia"."""
    side, dot, name = parameter.partition(".")
    return (side, name) if dot and side in SIDES else None


def is_filter(parameter: str) -> bool:
    return parameter in FILTERS or bound_of(parameter) is not None


def essentials(query: QueryDict, also: Collection[str] = ()) -> QueryDict:
    """The parameters that say which documents are listed and how, without blanks and without paging."""
    kept = QueryDict(mutable=True)
    for name, values in sorted(query.lists()):
        given = [value.strip() for value in values if value.strip()]
        if given and (is_filter(name) or name in (*LAYOUT, *also)):
            kept.setlist(name, given if name == "column" or bound_of(name) else given[-1:])
    return kept


def id_in(text: str) -> int:
    """The id in a text, or 0, which no row has."""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text.strip()) else 0


def find_view(text: str, user: User | None) -> SavedView:
    if view := views_for(user).filter(pk=id_in(text)).first():
        return view
    raise RefusedError("no_view", _("That saved view does not exist, or is not shared with you."))


def query_of(view: SavedView) -> QueryDict:
    """A saved view's parameters, with a merged template replaced by the one that took it in."""
    query = QueryDict(view.query, mutable=True)
    if "template" in query and (node := class_by_id(id_in(query.get("template", "")))):
        query["template"] = str(node.pk)
    return query


def losses_of(view: SavedView, catalogue: Catalogue) -> dict[str, str]:
    """A message, by parameter, for each type, template or unit that a view filters by and that is gone."""
    query, lost = QueryDict(view.query), {}
    if "type" in query and id_in(query.get("type", "")) not in catalogue.types:
        lost["type"] = _("This view's document type, “%(name)s”, no longer exists.")
    if "template" in query and not class_by_id(id_in(query.get("template", ""))):
        lost["template"] = _("This view's template, “%(name)s”, no longer exists.")
    if "unit" in view.names and not is_unit(query.get("unit", "")):
        lost["unit"] = _("This view's unit, “%(name)s”, no longer exists.")
    return {key: message % {"name": view.names.get(key, "")} for key, message in lost.items()}


def is_unit(part: str) -> bool:
    return Unit.objects.filter(key__contains=unit_key(part)).exists()
