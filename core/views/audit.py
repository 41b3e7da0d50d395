"""Administrators read, export and verify the audit log."""

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from core.access import ADMINS, Request, allow
from core.auditing.exporting import export_entries
from core.auditing.verifying import verify_chain
from core.auditing.wording import action_label, readable_details
from core.exports import FORMATS
from core.forms import AuditFilterForm, NotedHeadForm
from core.paging import bounded_page

PAGE_SIZE = 50


@allow(ADMINS)
@require_safe
def list_entries(request: Request) -> HttpResponse:
    form = AuditFilterForm(request.GET)
    page = bounded_page(form.entries(), PAGE_SIZE, request.GET.get("page"))
    rows = [(entry, action_label(entry), readable_details(entry)) for entry in page]
    return render(request, "core/audit.html", {"form": form, "page": page, "rows": rows})


@allow(ADMINS)
@require_safe
def export(request: Request, format: str) -> HttpResponseBase:
    if format not in FORMATS:
        raise Http404
    form = AuditFilterForm(request.GET)
    if form.is_valid():
        return export_entries(form.entries(), format, request.user, whole=False)
    return redirect(reverse("audit", query=request.GET))


@allow(ADMINS)
@require_http_methods(["GET", "POST"])
def verify(request: Request) -> HttpResponse:
    form = NotedHeadForm(request.POST if request.method == "POST" else None)
    verdict = verify_chain(form.cleaned_data["head"]) if form.is_valid() else None
    return render(request, "core/audit_verify.html", {"form": form, "verdict": verdict})
