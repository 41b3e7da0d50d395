"""Views that show, teach, edit, export and remove tables."""

import re
import uuid

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.errors import RefusedError
from core.exports import table_response
from core.text import fold, storable
from core.web import showing_refusal
from documents.access import document_for
from documents.fields.models import Type
from documents.fields.pages import selection_in
from documents.fields.reports import EXPORTED, tabled_documents
from documents.fields.tables import correcting, editing
from documents.fields.tables.exports import exported_grids, table_sheet, tables_within
from documents.fields.tables.jobs import tables_of
from documents.fields.tables.models import Grid, Table, TableRule
from documents.fields.tables.naming import shared_tables
from documents.fields.tables.showing import offered_columns, shown_cells, shown_grid, shown_status
from documents.fields.tables.teaching import Lesson, marked_cells, teach_table
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read
from models_registry.classes import class_by_id


@allow(EVERYONE)
@require_safe
def rows(request: Request, pk: uuid.UUID) -> HttpResponse:
    """One table of the card: a window of its rows, a note that they are on their way, or nothing."""
    document, name = document_for(request.user, pk), storable(request.GET.get("name", ""))
    if grid := document.grids.filter(name=name).first():
        shown = shown_grid(grid, _number(request.GET, "start"))
        return render(request, "tables/_grid.html", {"document": document, "shown": shown})
    if table := next((table for table in tables_of(document) if table.name == name), None):
        return render(request, "tables/_waiting.html", {"document": document, "table": table})
    return HttpResponse()


@allow(REVIEWERS)
@require_safe
def columns(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Draw the teaching form's columns: those under a mark, or else those of the table that is named."""
    document, mark = document_for(request.user, pk), selection_in(request.GET)
    try:
        marked = marked_cells(document, mark) if mark else None
    except RefusedError as error:
        return JsonResponse({"message": error.message})
    table = _known_table(document, request.GET.get("name", ""))
    offers = offered_columns(marked, table, document.grids.filter(name=table.name).first() if table else None)
    html = render_to_string("tables/_columns.html", {"offers": offers, "types": Type.choices})
    return JsonResponse({"html": html, "boxes": marked.boxes if marked else []})


@allow(REVIEWERS)
@require_POST
@sensitive_post_parameters("first", "second")
def teach(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    try:
        lesson = _teach(request, document)
    except RefusedError as error:
        if request.htmx:  # The form stays as it was filled in.
            return render(request, "tables/_refusal.html", {"error": error})
        messages.error(request, error.message)
    else:
        messages.success(
            request, _("The table was saved. This template's other documents get their rows shortly.")
        )
        if lesson.kept:
            messages.warning(request, _("The rows that a person edited in this document were kept."))
    return HttpResponseClientRefresh() if request.htmx else redirect("document", pk)


@allow(REVIEWERS)
@require_POST
@sensitive_post_parameters("cell")
def edit(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Change a document's rows. The answer has the table's new heading, and the changed row's cells."""
    document, data = document_for(request.user, pk), request.POST
    try:
        with correcting.editing(document, _number(data, "grid"), _number(data, "version")) as grid:
            row = _edit(request, grid)
    except RefusedError as error:
        return JsonResponse({"reason": error.code, "message": error.message}, status=error.status)
    status = (
        render_to_string("tables/_status.html", {"shown": shown_status(grid)}, request) if grid.pk else ""
    )
    return JsonResponse({"status": status, "cells": [] if row is None else shown_cells(grid, grid.rows[row])})


@allow(EVERYONE)
@require_safe
def export(request: Request, pk: int) -> HttpResponseBase:
    node, name = class_by_id(pk), storable(request.GET.get("name", ""))
    if not node or not (table := tables_within(node).filter(name=name).first()):
        raise Http404
    sheet = table_sheet(node, name, request.user)
    response = table_response(f"{node.path}-{name}", sheet.header, sheet.rows, "csv")
    exported = exported_grids(node, name, request.user).values("document")
    record_read(request, tabled_documents(node, request.user).filter(pk__in=exported), Act.EXPORTED)
    EXPORTED.record(request.user, node.pk, template=node.path, format="csv", table=table.pk)
    return response


@allow(REVIEWERS)
@require_POST
def remove_table(request: Request, pk: int) -> HttpResponse:
    table = get_object_or_404(Table, pk=pk)
    with showing_refusal(request):
        editing.remove_table(table, by=request.user)
        messages.success(request, _("The table was removed."))
    return redirect("class", table.template_class_id)


@allow(REVIEWERS)
@require_POST
def remove_rule(request: Request, pk: int) -> HttpResponse:
    rule = get_object_or_404(TableRule.objects.select_related("table"), pk=pk)
    editing.remove_rule(rule, by=request.user)
    messages.success(request, _("The rule was removed. The table's rows are being extracted again."))
    return redirect("class", rule.table.template_class_id)


def _teach(request: Request, document: Document) -> Lesson:
    data = request.POST
    lines = zip(*map(data.getlist, ("column", "type", "first", "second")), strict=False)
    kept = [line for line in lines if line[0].strip() or line[2].strip() or line[3].strip()]
    if unnamed := [first or second for name, _type, first, second in kept if not name.strip()]:
        message = _("Name the column that has “%(cell)s”, or untick it.")
        raise RefusedError("invalid_name", message % {"cell": storable(unnamed[0])[:60]})
    taught = [row for row in ([line[2] for line in kept], [line[3] for line in kept]) if "".join(row).strip()]
    given = [{"name": line[0], "type": line[1]} for line in kept]
    name, convention, mark = data.get("name", ""), data.get("convention", ""), selection_in(data)
    return teach_table(
        document,
        name,
        given,
        taught,
        by=request.user,
        convention=convention,
        mark=mark,
        may_drop="drop" in data,
    )


def _edit(request: Request, grid: Grid) -> int | None:
    """Carry out the action, and give the index of the row that it wrote."""
    data, by, row = request.POST, request.user, _number(request.POST, "row")
    match data.get("action"):
        case "cell":
            correcting.set_cell(grid, row, _number(data, "column"), data.get("cell", ""), by=by)
            return row
        case "insert":
            correcting.insert_row(grid, row, data.getlist("cell"), selection_in(data), by=by)
            return row
        case "remove":
            correcting.remove_row(grid, row, by=by)
        case "empty":
            correcting.empty_doubtful_cells(grid, by=by)
        case "confirm":
            correcting.confirm_rows(grid, by=by)
        case "discard":
            correcting.discard_edits(grid, by=by)
        case _:
            raise RefusedError("invalid_request", _("That cannot be done to a table."))
    return None


def _known_table(document: Document, name: str) -> Table | None:
    """The template's table of that name, or else a namesake under the same top-level template."""
    shared = shared_tables(document.template_class) if document.template_class else ()
    return next(
        (one for one in (*tables_of(document), *shared) if fold(one.name) == fold(name.strip())), None
    )


def _number(data: QueryDict, name: str) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text := data.get(name, "")) else -1
