"""One document's page, and what can be done there besides deciding."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.web import showing_refusal
from documents.access import document_for, documents_for, visible
from documents.forms import posted_details
from documents.groups.grouping import group_members
from documents.intake import describe_document, is_worth_retrying, retry_document, unlock_document
from documents.models import NEEDS_A_PERSON, Document, Extraction, Status
from documents.reading import Problem
from documents.reviewing.choices import suggested_choices
from documents.reviewing.evidence import CHANNEL_NAMES, explain_suggestion
from documents.reviewing.queue import other_reviewer, waiting_documents
from documents.reviewing.session import last_decision
from documents.storage.downloads import original_response


@allow(EVERYONE)
@require_safe
def document(request: Request, pk: uuid.UUID) -> HttpResponse:
    mine = visible(request.user, Document.with_binned)
    shown = get_object_or_404(mine.select_related("template_class", "uploaded_by"), pk=pk)
    if shown.binned_at:
        return render(request, "deletion/binned.html", {"document": shown}, status=404)
    choices = suggested_choices(shown, viewer=request.user)
    nearest = choices[0] if choices and (choices[0].example or choices[0].elsewhere) else None
    why = explain_suggestion(shown) if nearest and nearest.example else None
    needs_password = visible(request.user, Extraction.objects).filter(
        document=shown, reading__problem=Problem.PASSWORD_NEEDED.value
    )
    context = {
        "document": shown,
        "choices": choices,
        "nearest": nearest,
        "why": why,
        "differing": [CHANNEL_NAMES[channel] for channel in why.differing] if why else [],
        "decisions": shown.decisions.select_related("by", "template_class").order_by("-version"),
        **last_decision(request),
        "group_size": visible(request.user, group_members(shown)).count(),
        "other_reviewer": other_reviewer(shown, request.user),
        "waiting": visible(request.user, waiting_documents()).count()
        if shown.status in NEEDS_A_PERSON
        else 0,
        "can_retry": is_worth_retrying(shown),
        # Classing a locked file replaces its reason, but it can still be unlocked.
        "locked": not shown.unlocked and needs_password.exists(),
    }
    return render(request, "documents/document.html", context)


@allow(EVERYONE)
@require_safe
def ready(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Polled by a queued document's page, which reloads once there is a result."""
    queued = documents_for(request.user).filter(pk=pk, status=Status.QUEUED).exists()
    return HttpResponse(status=204) if queued else HttpResponseClientRefresh()


@allow(EVERYONE)
@require_safe
def download(request: Request, pk: uuid.UUID) -> HttpResponseBase:
    with showing_refusal(request):
        return original_response(document_for(request.user, pk))
    return redirect("document", pk)


@allow(REVIEWERS)
@require_POST
def describe(request: Request, pk: uuid.UUID) -> HttpResponse:
    with showing_refusal(request):
        describe_document(document_for(request.user, pk), posted_details(request.POST), by=request.user)
        messages.success(request, _("The details were saved."))
    return redirect("document", pk)


@allow(REVIEWERS)
@require_POST
def retry(request: Request, pk: uuid.UUID) -> HttpResponse:
    with showing_refusal(request):
        retry_document(document_for(request.user, pk))
    return redirect("document", pk)


@allow(REVIEWERS)
@require_POST
@sensitive_post_parameters("password")
def unlock(request: Request, pk: uuid.UUID) -> HttpResponse:
    with showing_refusal(request):
        unlock_document(document_for(request.user, pk), request.POST.get("password", ""), by=request.user)
    return redirect("document", pk)
