"""The list's bulk actions. Each is posted with the list's filters in its address."""

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.web import showing_refusal
from documents.disputes.describing import visible_conflicts
from documents.disputes.standing import open_conflicts
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.search import actions
from documents.search.exporting import export_table, export_zip
from documents.search.selection import selected_documents, shown_at, shown_list


@allow(REVIEWERS)
@require_POST
def confirm(request: Request) -> HttpResponse:
    with showing_refusal(request):
        selection = selected_documents(request)
        _report(request, actions.confirm_templates(selection, by=request.user, shown=shown_at(request)))
    return _back(request)


@allow(REVIEWERS)
@require_POST
def set_template(request: Request) -> HttpResponse:
    started = timezone.now()
    with showing_refusal(request):
        selection, path = selected_documents(request), request.POST.get("choice", "")
        _report(request, actions.set_template(selection, path, by=request.user, shown=shown_at(request)))
    met = visible_conflicts(request.user, open_conflicts()).filter(
        parties__decision__by=request.user, parties__decision__created_at__gte=started
    )
    return redirect("conflict", conflict.pk) if (conflict := met.first()) else _back(request)


@allow(REVIEWERS)
@require_POST
def set_unit(request: Request) -> HttpResponse:
    with showing_refusal(request):
        count = actions.set_unit(selected_documents(request), request.POST.get("unit", ""), by=request.user)
        text = ngettext(
            "The unit of %d document was changed.", "The unit of %d documents was changed.", count
        )
        messages.success(request, text % count)
    return _back(request)


@allow(REVIEWERS)
@sensitive_post_parameters("password")
@require_POST
def unlock(request: Request) -> HttpResponse:
    with showing_refusal(request):
        selection = selected_documents(request)
        done = actions.unlock_documents(selection, request.POST.get("password", ""), by=request.user)
        if count := done.opened:
            messages.success(
                request, ngettext("%d PDF was unlocked.", "%d PDFs were unlocked.", count) % count
            )
        if count := done.refused:
            text = ngettext(
                "That password did not open %d PDF.", "That password did not open %d PDFs.", count
            )
            messages.error(request, text % count)
        if count := done.untried:
            text = ngettext(
                "Time ran out before %d PDF was tried. Select it and give the password again.",
                "Time ran out before %d PDFs were tried. Select them and give the password again.",
                count,
            )
            messages.warning(request, text % count)
    return _back(request)


@allow(EVERYONE)
@require_POST
def export(request: Request, format: str) -> HttpResponseBase:
    with showing_refusal(request):
        selection, listing = selected_documents(request), shown_list(request)
        if format == "zip":
            response: HttpResponseBase = export_zip(listing.ordered(selection), by=request.user)
        else:
            response = export_table(selection, format, by=request.user, listing=listing)
        record_read(request, selection, Act.DOWNLOADED if format == "zip" else Act.EXPORTED)
        response["Cache-Control"] = "private, no-store"
        return response
    return _back(request)


def _report(request: Request, done: actions.Done) -> None:
    if count := done.changed:
        text = ngettext("%d document was confirmed.", "%d documents were confirmed.", count)
        messages.success(request, text % count)
    if count := done.queued:
        text = ngettext(
            "%d document is being confirmed in the background.",
            "%d documents are being confirmed in the background.",
            count,
        )
        messages.info(request, text % count)
    if count := done.left:
        text = ngettext(
            "%d document was left as it was: it is already confirmed, has just changed, has no pages or must "
            "be looked at first.",
            "%d documents were left as they were: they are already confirmed, have just changed, have no "
            "pages or must be looked at first.",
            count,
        )
        messages.warning(request, text % count)


def _back(request: Request) -> HttpResponse:
    return redirect(reverse("documents", query=request.GET))
