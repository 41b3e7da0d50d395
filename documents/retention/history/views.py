"""The pages that upload a table, choose its columns and follow its import."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.tables import Table, read_table
from core.web import showing_refusal
from documents.retention.history.forms import ColumnsForm, UploadForm
from documents.retention.history.imports import (
    all_imports,
    discard_old_drafts,
    import_options,
    is_draft,
    receive_table,
    remove_import,
)
from documents.retention.history.jobs import cancel_import, start_import
from documents.retention.history.labelled import resolve_labels
from documents.retention.history.labels import Resolver
from documents.retention.history.rows import describe_skipped, read_columns
from documents.retention.history.texts import cell_text
from documents.retention.models import Rule
from documents.runs import UNFINISHED, Run
from documents.storage.files import stored_bytes
from models_registry.models import TrainingText

PREVIEW_ROWS, PREVIEW_COLUMNS, PREVIEW_CHARACTERS = 5, 30, 100


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def history(request: Request) -> HttpResponse:
    discard_old_drafts()
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(*posted, viewer=request.user)
    if form.is_valid():
        try:
            run = receive_table(form.cleaned_data["file"], form.cleaned_data["kind"], by=request.user)
            return redirect("history-import", run.pk)
        except RefusedError as error:
            form.add_error("file", error.message)
    counts = TrainingText.objects.values_list("label").annotate(texts=Count("pk")).order_by("-texts")
    context = {
        "form": form,
        "page": Paginator(all_imports(request.user), 10).get_page(request.GET.get("page")),
        "by_rule": [] if request.user.is_confined else _with_rules(list(counts)),  # They span the units.
    }
    return render(request, "retention/history/history.html", context)


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def one_import(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(all_imports(request.user), pk=pk)
    if is_draft(run):
        return _choose_columns(request, run)
    result = run.result or {}
    context = {
        "run": run,
        "result": result,
        "by_rule": _with_rules(result.get("by_rule", [])),
        "skipped": describe_skipped(result.get("skipped", [])),
    }
    return render(request, "retention/history/import.html", context)


@allow(ARCHIVISTS)
@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    if run := all_imports(request.user).filter(pk=pk, state__in=UNFINISHED).first():
        return render(request, "retention/history/_progress.html", {"run": run})
    return HttpResponseClientRefresh()


@allow(ARCHIVISTS)
@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    cancel_import(get_object_or_404(all_imports(request.user), pk=pk))
    return redirect("history")


@allow(ARCHIVISTS)
@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        remove_import(get_object_or_404(all_imports(request.user), pk=pk), by=request.user)
    return redirect("history-import", pk)


def _choose_columns(request: Request, run: Run) -> HttpResponse:
    try:
        data = stored_bytes(import_options(run)["stored"])
    except OSError:
        cancel_import(run)
        messages.error(request, _("The uploaded file is no longer stored. Upload it again."))
        return redirect("history")
    try:
        table = read_table(data, import_options(run)["file"], sheet_name=request.GET.get("sheet", ""))
    except RefusedError as refusal:
        messages.error(request, refusal.message)
        return redirect("history")
    form = ColumnsForm(table, run.kind, *((request.POST, request.FILES) if request.method == "POST" else ()))
    preview = _preview(table)
    del table  # It is read again below, and the web process has no room for two.
    if form.is_valid():
        choices = {**form.choices(), "sheet": preview["sheet"]}
        try:
            # A refusal here can be mended on the form; one in the background costs another upload.
            chosen = read_columns(data, import_options(run)["file"], choices["columns"], choices["sheet"])
            if label := choices["columns"].get("label"):
                resolve_labels(chosen, label, Resolver(choices["label_map"], choices["edition"]))
            start_import(run, choices)
            return redirect("history-import", run.pk)
        except RefusedError as error:
            form.add_error(None, error.message)
    return render(request, "retention/history/columns.html", {"run": run, "form": form, **preview})


def _preview(table: Table) -> dict[str, Any]:
    columns = table.columns[:PREVIEW_COLUMNS]
    sample = [
        (row.number, [cell_text(row.shown(column), PREVIEW_CHARACTERS) for column in columns])
        for row in table.rows[:PREVIEW_ROWS]
    ]
    about = {"sheet": table.sheet, "sheets": table.sheets, "remarks": table.remarks}
    return {"columns": columns, "sample": sample, "total": len(table.rows), **about}


def _with_rules(counts: list[tuple[int, int]]) -> list[tuple[Rule, int]]:
    rules = Rule.objects.select_related("edition").in_bulk([pk for pk, _count in counts])
    return [(rules[pk], count) for pk, count in counts if pk in rules]
