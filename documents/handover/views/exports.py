"""The page that exports what is new, with its history, and the list of what was withdrawn."""

import uuid
from datetime import timedelta

from django.contrib import messages
from django.db.models import Max
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.paging import bounded_page
from core.web import showing_refusal, valid_ids
from documents.access import document_for, documents_for
from documents.handover import exporting
from documents.handover.assessing import assess
from documents.handover.keeping import catch_up
from documents.handover.listing import likely_duplicates, ready_documents, withdrawn_entries
from documents.handover.models import Entry, Profile, State
from documents.handover.profiles import first_profile
from documents.listing import tally

PAGE_SIZE = 20
JUST_NOW = timedelta(minutes=1)


@allow(REVIEWERS)
@require_safe
@never_cache
def show(request: Request) -> HttpResponse:
    catch_up()
    user = request.user
    exports, due = exporting.exports_for(user), exporting.due_entries(user)
    last = dict(exports.order_by().values_list("profile").annotate(Max("created_at")))
    profiles = [
        {
            "profile": profile,
            "new": tally(due.filter(profile=profile, stage=Entry.Stage.NEW)),
            "corrected": tally(due.filter(profile=profile, stage=Entry.Stage.CORRECTED)),
            "last": last.get(profile.pk),
        }
        for profile in Profile.objects.select_related("document_type")
    ]
    page = bounded_page(exports, PAGE_SIZE, request.GET.get("page"))
    context = {
        "profiles": profiles,
        "ready": None if profiles else tally(ready_documents(user)),
        "unfetched": exporting.with_sizes(list(exports.filter(by=user, fetched=False)[:PAGE_SIZE]), user),
        "just_now": timezone.now() - JUST_NOW,
        "page": page,
        "history": exporting.with_sizes(list(page), user),
        "reading": tally(documents_for(user).filter(standing__state=State.READING)),
        "waiting": tally(documents_for(user).filter(standing__state=State.WAITING)),
        "duplicates": tally(likely_duplicates(user)),
        "withdrawn": tally(withdrawn_entries(user)),
    }
    return render(request, "handover/exports.html", context)


@allow(REVIEWERS)
@require_POST
def export_new(request: Request, pk: int | None = None) -> HttpResponse:
    """Export what is new, and go back to the page, which starts the download and says what happened."""
    with showing_refusal(request):
        profile = first_profile(request.user) if pk is None else get_object_or_404(Profile, pk=pk)
        export, remaining = exporting.export_new(profile, by=request.user)
        recent = profile.exports.filter(by=request.user, created_at__gt=timezone.now() - JUST_NOW)
        if remaining:
            message = _("Documents that are still to be exported: %(count)d. Export again to get them.")
            messages.warning(request, message % {"count": remaining})
        elif not export and not recent.filter(fetched=False).exists():  # Else it was a double click.
            message = _("Nothing new for “%(name)s”, so no file was made.")
            messages.info(request, message % {"name": profile})
    return redirect("exports")


@allow(REVIEWERS)
@require_safe
def download(request: Request, export: uuid.UUID) -> HttpResponseBase:
    found = get_object_or_404(exporting.exports_for(request.user), pk=export)
    return exporting.download(request, found, request.user)


@allow(REVIEWERS)
@require_http_methods(["GET", "HEAD", "POST"])
def withdrawn(request: Request) -> HttpResponse:
    """List the withdrawn documents. A POST says that a `document` was dealt with in a `profile`'s system."""
    catch_up()
    entries = withdrawn_entries(request.user).select_related("document", "profile")
    if request.method == "POST":
        for entry in entries.filter(document__in=valid_ids([request.POST.get("document", "")])):
            if str(entry.profile_id) == request.POST.get("profile"):
                exporting.note_withdrawal(entry, by=request.user)
        return redirect("exports-withdrawn")
    page = bounded_page(entries, PAGE_SIZE, request.GET.get("page"))
    findings = assess({entry.document_id for entry in page})
    rows = [(entry, findings.get(entry.document_id)) for entry in page]
    return render(request, "handover/withdrawn.html", {"page": page, "rows": rows})


@allow(EVERYONE)
@require_safe
def card(request: Request, pk: uuid.UUID) -> HttpResponse:
    return render(request, "handover/_standing.html", {"document": document_for(request.user, pk)})
