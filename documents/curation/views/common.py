"""Audited downloads and report starts, for the base's pages."""

from collections.abc import Sequence

from django.db import transaction
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from core.access import Request
from core.audit import Action
from core.exports import Rows, table_response
from documents.runs import ReportKind

EXPORTED = Action("base_exported", _("Exported a table about the base"))
REPORT_STARTED = Action("base_report_started", _("Started a report on the base"))


def download(request: Request, name: str, header: Sequence[str], rows: Rows, format: str) -> HttpResponseBase:
    response = table_response(name, header, rows, format)
    EXPORTED.record(request.user, table=name, format=format)
    return response


@transaction.atomic
def start_report(request: Request, kind: ReportKind) -> HttpResponse:
    run = kind.start(by=request.user)
    REPORT_STARTED.record(request.user, run.pk, report=kind.name)
    return redirect(f"{kind.url(run)}#report")
