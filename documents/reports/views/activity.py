"""The activity page: its charts and their exports."""

from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.access import ADMINS, Request, allow
from core.charts import Chart, bar_chart, line_chart, show_share
from documents.reports.activity import Activity, activity_report
from documents.reports.forms import PeriodForm
from documents.reports.tables import Table, export

Slots = dict[str, Activity]


@allow(ADMINS)
@require_safe
def activity(request: Request) -> HttpResponseBase:
    form = PeriodForm(request.GET)
    if not form.is_valid():
        return render(request, "reports/activity.html", {"form": form}, status=400)
    period = form.period()
    report, counted = activity_report(request.user, period)
    if report is None:
        return render(request, "reports/activity.html", {"form": form, "counted": counted})
    total, hours, dates = report
    if "format" in request.GET:
        return export(
            request, "activity", {"hours": _table(_("Hour"), hours), "dates": _table(_("Date"), dates)}
        )
    reading = {_("Reading"): [slot.reading_ms for slot in hours.values()]}
    matching = {_("Matching"): [slot.matching_ms for slot in hours.values()]}
    context = {
        "form": form,
        "period": period,
        "counted": counted,
        "total": total,
        "hourly": [
            _volume(hours),
            _automation(hours),
            line_chart(_("Mean reading time (ms)"), list(hours), reading),
            line_chart(_("Mean matching time (ms)"), list(hours), matching),
        ],
        "dated": [
            _volume(dates),
            _automation(dates),
        ],
    }
    return render(request, "reports/activity.html", context)


def _volume(slots: Slots) -> Chart:
    series = {
        _("Without a person"): [slot.automatic for slot in slots.values()],
        _("Decided by a person"): [slot.decided for slot in slots.values()],
        _("Waiting for a person"): [slot.waiting for slot in slots.values()],
    }
    return bar_chart(_("Documents read"), list(slots), series)


def _automation(slots: Slots) -> Chart:
    shares = {_("Without a person"): [slot.automatic_share for slot in slots.values()]}
    return line_chart(_("Share handled without a person"), list(slots), shares, show=show_share, top=1)


def _table(title: str, slots: Slots) -> Table:
    header = [title, _("Documents read"), _("Without a person"), _("Decided by a person")]
    header += [_("Waiting for a person"), _("Share handled without a person")]
    header += [_("Mean reading time (ms)"), _("Mean matching time (ms)")]
    rows = [
        (
            label,
            a.documents,
            a.automatic,
            a.decided,
            a.waiting,
            a.automatic_share,
            a.reading_ms,
            a.matching_ms,
        )
        for label, a in slots.items()
    ]
    return Table(title, header, rows)
