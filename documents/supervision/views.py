"""The supervisor's page."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.access import REVIEWERS, Request, allow
from documents.reports.forms import PeriodForm
from documents.reports.period import Period
from documents.supervision.backlog import WORK
from documents.supervision.figures import MOST_DOCUMENTS, Figures, Overview, count_work

USUAL_DAYS = 30
OFFERED_DAYS = (7, USUAL_DAYS, 90)
MOST_ROWS = 100


@allow(REVIEWERS)
@require_safe
def supervise(request: Request) -> HttpResponse:
    today = timezone.localdate()
    offered = {days: Period(today - timedelta(days=days - 1), today) for days in OFFERED_DAYS}
    form = PeriodForm(request.GET if {"since", "until"} & set(request.GET) else offered[USUAL_DAYS].options())
    context: dict[str, Any] = {"form": form, "offered": offered}
    if form.is_valid():
        period = form.period()
        counted = context["counted"] = count_work.read(request.user, period=period.options())
        if counted.value is None:
            return render(request, "supervision/page.html", context)
        overview = Overview(counted.value)
        tables = (
            (_("By insurer"), _("Insurer"), overview.insurers),
            (_("By unit"), _("Unit"), overview.units),
        )
        context |= {
            "period": period,
            "overview": overview,
            "total": _linked(overview.total, period),
            "work": WORK,
            "most": MOST_DOCUMENTS,
            "tables": [
                (title, heading, [_linked(row, period) for row in rows[:MOST_ROWS]], len(rows[MOST_ROWS:]))
                for title, heading, rows in tables
                if rows
            ],
        }
    return render(request, "supervision/page.html", context)


def _linked(figures: Figures, period: Period) -> dict[str, Any]:
    """The figures with the addresses of their lists, which are empty where the list has no such filter."""

    def address(**more: object) -> str:
        query = {name: value for name, value in more.items() if value}
        return "" if figures.filters is None else reverse("documents", query=figures.filters | query)

    return {
        "figures": figures,
        "address": address(uploaded_from=period.since, uploaded_to=period.until),
        "piles": [(work, figures.piles[work.code], address(mark=work.code)) for work in WORK],
    }
