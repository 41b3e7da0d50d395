"""The confusion matrix's pages, live and cross-validated."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.models import User
from documents.figures import Counted, counted_apart
from documents.reports.confusion import Grouping, Matrix, Pair, confusion_matrix, pairs_in_cell
from documents.reports.examples import can_be_studied
from documents.reports.forms import MatrixForm, PeriodForm
from documents.reports.heatmap import lay_out
from documents.reports.matrices import SNAPSHOT, live_documents, live_pairs, stored_documents
from documents.reports.period import Period, PeriodOptions
from documents.reports.tables import Share, Table, export
from documents.runs import ReportKind
from models_registry.models import Evaluation

MOST_CONFUSIONS = 10
PAGE_SIZE = 50


@dataclass(frozen=True)
class Selection:
    """What an address asks for: the live counts or a run's, and how to group them."""

    form: MatrixForm
    run: Evaluation | None
    period: Period
    grouping: Grouping
    pairs: list[Pair]
    counted: Counted[Any] | None


@allow(ADMINS)
@require_safe
def matrix(request: Request, kind: ReportKind) -> HttpResponseBase:
    chosen = _select(request, kind)
    counted = confusion_matrix(chosen.pairs, chosen.grouping)
    if (
        "format" in request.GET
        and not chosen.form.errors
        and not (chosen.counted and chosen.counted.is_missing)
    ):
        return export(request, kind.name if chosen.run else "matrix", _tables(counted))
    result = chosen.run.result if chosen.run else None
    branch = chosen.grouping.branch
    context: dict[str, Any] = kind.context(request) | vars(chosen)
    context |= {
        "result": result,
        "validated": kind is not SNAPSHOT,
        "matrix": counted,
        "heat": lay_out(counted, only_mistakes=chosen.form.cleaned_data["mistakes"]),
        "confusions": counted.confusions()[:MOST_CONFUSIONS],
        "scores": _scores(counted),
        "ancestry": chosen.grouping.ancestry(branch.pk if branch else None),
        "untestable": sorted(Grouping().group(pk).name for pk in result.get("untestable", []))
        if result
        else [],
    }
    return render(request, "reports/matrix.html", context, status=400 if chosen.form.errors else 200)


@allow(ADMINS)
@require_safe
def cell(request: Request, kind: ReportKind) -> HttpResponse:
    chosen = _select(request, kind)
    row, column = request.GET.get("row", ""), request.GET.get("column", "")
    if not (pairs := pairs_in_cell(chosen.pairs, chosen.grouping, row, column)):
        raise Http404
    result = chosen.run.result if chosen.run else None
    found = stored_documents(result, pairs) if result else live_documents(chosen.period, pairs)
    context = {
        "row": chosen.grouping.group(pairs[0][0]),
        "column": chosen.grouping.group(pairs[0][1]),
        "counted": sum(pair[2] for pair in pairs),
        "period": chosen.period,
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "reports/cell.html", context)


@allow(ADMINS)
@require_POST
def start(request: Request, kind: ReportKind) -> HttpResponse:
    form = PeriodForm(request.POST)
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
    elif kind is SNAPSHOT:
        return redirect(kind.url(kind.save_now(form.period().options(), by=request.user)))
    elif can_be_studied(form.period()):
        return redirect(kind.url(kind.start(form.period().options(), by=request.user)))
    else:
        advice = _(
            "Too few examples: it takes two templates, one of them with two examples. "
            "Review more documents, or widen the dates."
        )
        messages.error(request, advice)
    return redirect(kind.page)


def _select(request: Request, kind: ReportKind) -> Selection:
    live = kind is SNAPSHOT and not request.GET.get("run")
    run = None if live else kind.requested(request)
    query = request.GET.dict()
    form = MatrixForm(query | {"since": None, "until": None} | run.options if run else query)
    valid = form.is_valid()
    stored = run.result["pairs"] if run and run.result else []
    counted = _live_pairs.read(request.user, period=form.period().options()) if valid and live else None
    pairs = [tuple(pair) for pair in counted.value or ()] if counted else stored if valid else []
    grouping = Grouping(form.cleaned_data.get("level"), form.cleaned_data.get("branch"))
    return Selection(form, run, form.period(), grouping, pairs, counted)


@counted_apart
def _live_pairs(_viewer: User, period: PeriodOptions) -> list[Any]:
    return live_pairs(Period.from_options(period))


def _scores(counted: Matrix) -> Table:
    header = [_("Template"), _("Documents"), _("Suggested"), _("Precision"), _("Recall"), "F1"]
    rows = [
        [s.group.name, s.chosen, s.suggested]
        + [None if share is None else Share(share) for share in (s.precision, s.recall, s.f1)]
        for s in counted.scores
    ]
    return Table(_("Templates, worst first"), header, rows)


def _tables(counted: Matrix) -> dict[str, Table]:
    header = [_("Chosen by a person"), _("Suggested"), _("Documents")]
    cells = [(row.name, column.name, count) for (row, column), count in counted.counts.most_common()]
    wrong = [(row.name, column.name, count) for row, column, count in counted.confusions()]
    return {
        "cells": Table(_("Heat map"), header, cells),
        "confusions": Table(_("Most frequent confusions"), header, wrong),
        "scores": _scores(counted),
    }
