"""The reviewer's loop: take the next document, decide, undo."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from core.access import REVIEWERS, Request, allow
from core.web import showing_refusal, valid_ids
from documents.access import document_for, documents_for, visible
from documents.forms import DecisionForm
from documents.models import NEEDS_A_PERSON, Decision, Status
from documents.review import correct_class, undo_decision
from documents.reviewing.queue import (
    claim_document,
    claim_next_document,
    next_document,
    question_of,
    waiting_documents,
)
from documents.reviewing.session import (
    SKIPPED,
    conflict_just_met,
    last_decision,
    remember_decision,
    skipped_questions,
)


@allow(REVIEWERS)
@require_GET
def review(request: Request) -> HttpResponse:
    if conflict := conflict_just_met(request):
        return redirect("conflict", conflict.pk)
    after = documents_for(request.user).filter(pk__in=valid_ids(request.GET.getlist("after"))).first()
    if after and after.status in NEEDS_A_PERSON:
        request.session[SKIPPED] = [str(key) for key in skipped_questions(request, question_of(after))]
    if document := claim_next_document(request.user, skipped_questions(request)):
        if after and question_of(document) == question_of(after):
            messages.info(request, _("No other document is waiting for you."))
        return redirect("document", document.pk)
    context = {
        **last_decision(request),
        "held": visible(request.user, waiting_documents()).count(),
        "queued": documents_for(request.user).filter(status=Status.QUEUED).count(),
    }
    return render(request, "documents/queue_empty.html", context)


@allow(REVIEWERS)
@require_GET
def upcoming(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Has the browser fetch the first page of the document likely to follow this one. Claims nothing."""
    current = question_of(document_for(request.user, pk))
    document = next_document(request.user, skipped_questions(request, current))
    if document is None or question_of(document) == current or not document.page_count:
        return HttpResponse(status=204)
    return render(request, "documents/_upcoming.html", {"document": document})


@allow(REVIEWERS)
@require_POST
def decide(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        incomplete = _("The form was incomplete. Choose the template again.")
        messages.error(request, str(form.errors.get("choice", [incomplete])[0]))
        return redirect("document", pk)
    choice, version = form.cleaned_data["choice"], form.cleaned_data["version"]
    with showing_refusal(request):
        decision = correct_class(document, choice, by=request.user, version=version, rescored_is_fresh=True)
        remember_decision(request, decision)
        return redirect("review")
    return redirect("document", pk)


@allow(REVIEWERS)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    decision = get_object_or_404(visible(request.user, Decision.objects), pk=pk)
    with showing_refusal(request):
        claim_document(undo_decision(decision, by=request.user), request.user)
        messages.success(request, _("The decision was undone, and what it taught was withdrawn."))
    return redirect("document", decision.document_id)
