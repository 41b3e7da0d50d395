"""The page that sets caution, and shows how reliable the confidence is."""

from dataclasses import astuple
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.charts import Chart, bar_chart, line_chart, show_number, show_share
from core.models import User
from documents.curation.caution import FEWEST_DOCUMENTS, set_caution
from documents.curation.forms import LEVEL_NOTES, LEVELS, METHODS, CautionForm
from documents.curation.jobs import TRADE
from documents.curation.reliability import Checks, count_checks, live_bins
from documents.curation.views.common import download, start_report
from documents.figures import counted_apart
from models_registry.base import base_state
from models_registry.layout.spot_checks import SpotCheck

FEWEST_REVIEWS = 20
Bins = list[dict[str, float]]


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def caution(request: Request) -> HttpResponse:
    state = base_state()
    initial = {"caution": state.caution, "percent": f"{round(state.spot_check_share * 100, 2):g}"}
    form = CautionForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        set_caution(form.cleaned_data["caution"], float(form.cleaned_data["percent"] / 100), by=request.user)
        messages.success(request, _("Saved. Documents that are waiting are being scored again."))
        return redirect("caution")
    context = TRADE.context(request) | _live(request.user)
    context |= {
        "form": form,
        "in_use": state.caution,
        "fewest": FEWEST_DOCUMENTS,
        "levels": [(level.value, name, LEVEL_NOTES[level]) for level, name in LEVELS.items()],
    }
    if context["result"] and context["result"]["levels"]:
        context |= _trade(context["result"], state.caution)
    return render(request, "curation/caution.html", context)


@allow(ADMINS)
@require_POST
def measure(request: Request) -> HttpResponse:
    return start_report(request, TRADE)


@allow(ADMINS)
@require_safe
def export(request: Request, table: str, format: str) -> HttpResponseBase:
    bin_header = [_("From"), _("To"), _("Documents"), _("Mean confidence"), _("Share right")]
    rows: list[list[Any]]
    live = _live(request.user) if table in ("spot-checks", "live-reliability") else {}
    if live and live["counted"].is_missing:
        return redirect("caution")
    if table == "spot-checks":
        header = [
            _("Spot checks"),
            _("Answered"),
            _("Wrong"),
            _("Unanswered"),
            _("Error rate"),
            _("From"),
            _("To"),
        ]
        rows = [_checks_row(kind, live[kind.name.lower()]) for kind in SpotCheck]
    elif table == "live-reliability":
        header, rows = bin_header, _bin_rows(live["bins"])
    elif table == "trade":
        header = [_("Caution"), _("Sent to a person"), _("Silent errors")]
        rows = [[level["caution"], level["asked"], level["silent_errors"]] for level in _levels(request)]
    elif table == "reliability":
        header = [_("Caution"), *bin_header]
        rows = [[level["caution"], *row] for level in _levels(request) for row in _bin_rows(level["bins"])]
    else:
        raise Http404
    return download(request, table, header, rows, format)


def _levels(request: Request) -> list[dict[str, Any]]:
    run = TRADE.requested(request)
    if run is None or run.result is None:
        raise Http404
    return run.result["levels"]


def _checks_row(kind: SpotCheck, checks: Checks) -> list[Any]:
    estimates = kind is SpotCheck.UNIFORM and checks.answered
    rate = [checks.error_rate, *checks.interval] if estimates else [None] * 3
    return [kind.value, checks.answered, checks.wrong, checks.unanswered, *rate]


def _bin_rows(bins: Bins) -> list[list[Any]]:
    return [[row[key] for key in ("low", "high", "count", "confidence", "right")] for row in bins]


@counted_apart
def _answers(_viewer: User, method: str) -> dict[str, Any]:
    return {"bins": live_bins(method), **{kind.value: astuple(count_checks(kind)) for kind in SpotCheck}}


def _live(viewer: User) -> dict[str, Any]:
    counted = _answers.read(viewer, method=base_state().scheme.method)
    if counted.value is None:
        return {"counted": counted}
    uniform, bins = Checks(*counted.value[SpotCheck.UNIFORM.value]), counted.value["bins"]
    reviews = sum(row["count"] for row in bins)
    return {
        "counted": counted,
        "bins": bins,
        "uniform": uniform,
        "aimed": Checks(*counted.value[SpotCheck.AIMED.value]),
        "rate": show_share(uniform.error_rate or 0),
        "interval": [show_share(end) for end in uniform.interval],
        "reviews": reviews,
        "fewest_reviews": FEWEST_REVIEWS,
        "live_chart": _reliability(_("Reliability in reviews"), bins) if reviews >= FEWEST_REVIEWS else None,
    }


def _trade(result: dict[str, Any], in_use: str) -> dict[str, Any]:
    levels = result["levels"]
    names = [str(LEVELS[level["caution"]]) for level in levels]
    titles = {"asked": _("Sent to a person"), "silent_errors": _("Silent errors")}
    charts = [
        bar_chart(title, names, {title: [level[key] for level in levels]}, show=_fine_share)
        for key, title in titles.items()
    ]
    bins = next(level["bins"] for level in levels if level["caution"] == in_use)
    charts.append(_reliability(_("Reliability in the replay, at the level in use"), bins))
    rows = [
        (level["caution"], name, show_share(level["asked"]), _fine_share(level["silent_errors"]))
        for level, name in zip(levels, names, strict=True)
    ]
    return {
        "trade": rows,
        "charts": charts,
        "method": METHODS[result["method"]],
        "share": _fine_share(result["share"]),
    }


def _reliability(title: str, bins: Bins) -> Chart:
    labels = [f"{row['low'] * 100:.0f}–{row['high'] * 100:.0f} ({row['count']})" for row in bins]
    series = {
        _("Share right"): [row["right"] for row in bins],
        _("Mean confidence"): [row["confidence"] for row in bins],
    }
    return line_chart(title, labels, series, x_title=_("Confidence in % (documents)"), show=show_share, top=1)


def _fine_share(fraction: float) -> str:
    return f"{show_number(fraction * 100)}%"
