"""The page that starts, cancels and lists rebuilds."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.web import showing_refusal
from documents.curation import rebuild
from documents.curation.forms import METHOD_NOTES, METHODS
from documents.curation.rebuild import rebuild_options
from documents.curation.redacting import current_redaction
from documents.curation.views.common import download
from models_registry.base import base_state
from models_registry.models import Evaluation
from models_registry.rebuilding import is_outdated

PAGE_SIZE = 20


def base_context() -> dict[str, Any]:
    """The state of the base, for the notices on each of its pages."""
    scheme, latest = base_state().scheme, rebuild.rebuilds().first()
    return {
        "scheme": scheme,
        "method": METHODS[scheme.method],
        "outdated": is_outdated(scheme),
        "rebuild": rebuild.current_rebuild(),
        "redaction": current_redaction(),
        "rebuild_failed": latest
        and latest.state == latest.State.FAILED
        and not rebuild_options(latest)["cancelled"],
    }


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def rebuilds(request: Request) -> HttpResponse:
    if request.method == "POST":
        with showing_refusal(request):
            rebuild.start_rebuild(request.POST.get("method", ""), by=request.user)
        return redirect("rebuilds")
    page = Paginator(rebuild.rebuilds().select_related("started_by"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    context = {
        "page": page,
        "rows": [(run, METHODS[rebuild_options(run)["method"]], _status(run)) for run in page],
        "methods": [(code, name, METHOD_NOTES[code]) for code, name in METHODS.items()],
    }
    return render(request, "curation/rebuilds.html", context | base_context())


@allow(ADMINS)
@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        rebuild.cancel_rebuild(get_object_or_404(rebuild.rebuilds(), pk=pk), by=request.user)
        messages.success(request, _("The rebuild was cancelled. The old base goes on serving."))
    return redirect("rebuilds")


@allow(ADMINS)
@require_safe
def export(request: Request, format: str) -> HttpResponseBase:
    header = [
        _("Started"),
        _("Ended"),
        _("By"),
        _("Method"),
        _("Status"),
        _("Examples"),
        _("Unreadable originals"),
    ]
    rows = [
        (
            run.created_at,
            run.finished_at,
            run.started_by,
            rebuild_options(run)["method"],
            _status(run),
            *_counts(run),
        )
        for run in rebuild.rebuilds().select_related("started_by")
    ]
    return download(request, "rebuilds", header, rows, format)


def _status(run: Evaluation) -> str:
    return _("Cancelled") if rebuild_options(run).get("cancelled") else run.get_state_display()


def _counts(run: Evaluation) -> tuple[int, str]:
    result = run.result or {}
    return result["examples"], " ".join(result["unread"])
