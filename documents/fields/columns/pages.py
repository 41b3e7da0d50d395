"""The list of documents."""

from collections.abc import Callable, Sequence
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.access import EVERYONE, Request, allow
from core.errors import RefusedError
from core.web import valid_ids
from documents.access import visible
from documents.fields.columns import showing
from documents.fields.columns.addresses import (
    EDITING,
    NO_COLUMNS,
    bound_of,
    essentials,
    id_in,
    is_filter,
    query_of,
)
from documents.fields.columns.asking import USUAL_COLUMNS, Asked
from documents.fields.columns.filtering import SIDES
from documents.fields.columns.finding import Found
from documents.fields.columns.models import views_for
from documents.fulltext.index import unindexed_documents
from documents.listing import MARKS, find_documents, tally
from documents.models import Document, Status
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.search.paging import Page
from models_registry.models import TemplateClass


@allow(EVERYONE)
@require_safe
def documents(request: Request) -> HttpResponse:
    given, shown_at = request.GET, timezone.now()
    new_bounds = {side: given[side] for side in SIDES if given.get(side, "").strip()}
    if "field" in given and (given["field"] or not new_bounds):
        return redirect(showing.list_address(_tidied(given, new_bounds)))
    asked = Asked(given, request.user, timezone.localdate(shown_at))
    if new_bounds:
        asked.faults["field"] = RefusedError("unknown_field", _("Choose the field to filter by."))
    # Every link and form spells a saved view out, so an action takes what was shown even if the view changes.
    request.GET = asked.query  # type: ignore[assignment]
    context = {
        "asked": asked,
        "form": asked.form,
        "page": Page(),
        "faults": _faults(asked),
        "chips": showing.chips(asked),
        "new_bounds": [(side, label, new_bounds.get(side, "")) for side, label in showing.sides()],
        "unindexed": tally(visible(request.user, unindexed_documents())),
        "shown_at": shown_at.isoformat(),
        **_choices(asked),
        **_saved(request, asked),
    }
    if not asked.faults:
        found = Found(asked)
        page = found.page(given.get("after", ""), given.get("before", ""))
        context |= {
            "page": page,
            "rows": _rows(request, asked, page.documents),
            "headings": showing.headings(asked),
            "in_doubt": found.in_doubt(),
            "without_template": found.without_template(),
        }
    return render(request, "documents/list.html", context, status=400 if asked.faults else 200)


@allow(EVERYONE)
@require_safe
def finished_rows(request: Request) -> HttpResponse:
    """New rows for those of the given documents that are no longer queued."""
    among = visible(request.user, find_documents({})).filter(pk__in=valid_ids(request.GET.getlist("id")))
    finished = list(among.exclude(status=Status.QUEUED))
    context: dict[str, Any] = {"documents": finished}
    if (request.htmx.current_url or "").partition("?")[0].endswith(reverse("documents")):
        context = {"rows": _rows(request, Asked(request.GET, request.user), finished) if finished else []}
    return render(request, "documents/_finished.html", context)


def _rows(request: Request, asked: Asked, documents: Sequence[Document]) -> list[showing.Row]:
    """The rows to draw. Columns beyond the usual ones give out data, so that is recorded as a read."""
    rows = showing.rows_of(asked, documents)
    if any(column.code not in USUAL_COLUMNS for column in asked.columns):
        record_read(
            request, [row.document.pk for row in rows if any(c.value for c in row.cells)], Act.FETCHED
        )
    return rows


def _tidied(given: QueryDict, new_bounds: dict[str, str]) -> QueryDict:
    """A submitted form as a short address that can be bookmarked."""
    query = given.copy()
    for side, typed in new_bounds.items():
        query[f"{side}.{given['field']}"] = typed
    if columns := [code for code in query.getlist("column") if code != NO_COLUMNS]:
        query.setlist("column", columns)
    return essentials(query, [EDITING, "view"])


def _faults(asked: Asked) -> list[tuple[str, str]]:
    """Each fault's parameter, and its message in the page's words."""
    form = asked.form
    return [
        (name, f"{form[name].label}: {form.errors[name][0]}")
        if name in form.errors and fault.code == "invalid_request"
        else (name, fault.message)
        for name, fault in asked.faults.items()
    ]


def _choices(asked: Asked) -> dict[str, Any]:
    """What the forms of filters and of columns offer, and what each must send along unchanged."""
    roles, fields = asked.catalogue.roles(asked.type), asked.catalogue.fields(asked.type).values()
    chosen = {column.code for column in asked.chosen}

    def hidden(wanted: Callable[[str], bool]) -> list[tuple[str, str]]:
        return [(name, value) for name, values in asked.query.lists() if wanted(name) for value in values]

    return {
        "types": asked.catalogue.types.values(),
        "template_options": _template_options(asked),
        "has_dates": any(field.data for field in asked.form.date_fields()),
        "marks": MARKS,
        "bounds": showing.typed_bounds(asked),
        "filter_roles": showing.by_kind(roles),
        "filter_fields": showing.by_kind(fields),
        "other_columns": [column for column in (*roles, *fields) if column.code not in chosen],
        "beside_filters": hidden(lambda name: name in ("q", "unit_id", "doubtful") or not is_filter(name)),
        "beside_columns": hidden(lambda name: name != "column"),
        "filters_are_open": any(
            name == "field" or bound_of(name) or name.endswith(("_from", "_to")) for name in asked.faults
        ),
        "cleared": showing.list_address(
            asked.query, {n: None for n in asked.query if is_filter(n) or n == EDITING}
        ),
    }


def _template_options(asked: Asked) -> str:
    """The options of the template filter, as HTML. A Django template's loop is slow over thousands."""
    chosen, rows = (
        id_in(asked.query.get("template", "")),
        TemplateClass.objects.values_list("pk", "full_name"),
    )
    options = ((pk, " selected" * (pk == chosen), name) for pk, name in rows)
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


def _saved(request: Request, asked: Asked) -> dict[str, Any]:
    """The view that the list started from, and whether it still is that view."""
    pk = id_in(asked.query.get(EDITING, ""))
    view = asked.view or (views_for(request.user).filter(pk=pk, erased=False).first() if pk else None)
    same = view and _gist(query_of(view)) == _gist(asked.query)
    return {
        "saved_view": view,
        "view_is_changed": not same,
        "manages_view": view and view.is_managed_by(request.user),
    }


def _gist(query: QueryDict) -> dict[str, list[str]]:
    return {name: list(map(showing.in_own_words, values)) for name, values in essentials(query).lists()}
