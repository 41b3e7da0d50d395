"""The experiments' page."""

from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.access import ADMINS, Request, allow
from documents.reports.examples import can_be_studied
from documents.reports.period import Period
from documents.reports.research import RESEARCH, research_tables
from documents.reports.tables import export


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def research(request: Request) -> HttpResponseBase:
    ready = can_be_studied(Period())
    if request.method == "POST":
        return redirect(RESEARCH.url(RESEARCH.start(by=request.user)) if ready else RESEARCH.page)
    context = RESEARCH.context(request)
    tables = research_tables(context["result"]) if context["result"] else {}
    if "format" in request.GET:
        return export(request, "research", tables)
    return render(request, "reports/research.html", context | {"tables": tables, "ready": ready})
