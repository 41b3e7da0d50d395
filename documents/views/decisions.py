"""The reviewer's loop: take the next document, decide, undo."""

import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from core.access import REVIEWERS, Request, allow
from documents.forms import DecisionForm
from documents.models import Decision, Document, Status
from documents.queue import claim_next_document, waiting_documents
from documents.review import correct_class, undo_decision
from documents.views.common import LAST_DECISION, showing_refusal, take_last_decision, valid_ids


@allow(REVIEWERS)
@require_GET
def review(request: Request) -> HttpResponse:
    after = Document.objects.filter(pk__in=valid_ids(request.GET.getlist("after"))).first()
    if document := claim_next_document(request.user, after):
        if document == after:
            messages.info(request, _("No other document is waiting for you."))
        return redirect("document", document.pk)
    context = {
        "last_decision": take_last_decision(request),
        "held": waiting_documents().count(),
        "queued": Document.objects.filter(status=Status.QUEUED).count(),
    }
    return render(request, "documents/queue_empty.html", context)


@allow(REVIEWERS)
@require_POST
def decide(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        incomplete = _("The form was incomplete. Choose the template again.")
        messages.error(request, str(form.errors.get("choice", [incomplete])[0]))
        return redirect("document", pk)
    choice, version = form.cleaned_data["choice"], form.cleaned_data["version"]
    with showing_refusal(request):
        decision = correct_class(document, choice, by=request.user, version=version, rescored_is_fresh=True)
        request.session[LAST_DECISION] = decision.pk
        return redirect(reverse("review", query={"after": str(pk)}))
    return redirect("document", pk)


@allow(REVIEWERS)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=pk)
    with showing_refusal(request):
        undo_decision(decision, by=request.user)
        messages.success(request, _("The decision was undone, and what it taught was withdrawn."))
    return redirect("document", decision.document_id)
