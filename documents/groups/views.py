"""A group's contact sheet."""

import uuid

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from core.access import REVIEWERS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal, valid_ids
from documents.access import document_for, visible
from documents.forms import ChoiceForm
from documents.groups.decisions import confirm_group, undo_group
from documents.groups.grouping import contact_sheet, group_members
from documents.models import Decision, Document
from documents.reviewing.choices import suggested_choices
from documents.reviewing.queue import claim_document, other_reviewer, score_outdated, still_waits
from documents.reviewing.session import last_decision, remember_decision


@allow(REVIEWERS)
@require_GET
def sheet(request: Request, pk: uuid.UUID) -> HttpResponse:
    return _sheet(request, document_for(request.user, pk), left_out=set())


@allow(REVIEWERS)
@require_POST
def decide(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    shown, kept = _shown(request.POST), set(valid_ids(request.POST.getlist("keep")))
    groups, form = valid_ids(request.POST.getlist("group")), ChoiceForm(request.POST)
    with showing_refusal(request):
        if not groups or not form.is_valid():
            raise RefusedError("invalid_class", _("Choose a template, or type a new one."))
        outcome = confirm_group(
            groups[0], form.cleaned_data["choice"], shown=shown, kept=kept, by=request.user
        )
        remember_decision(request, outcome.lead)
        if count := outcome.passed_over:
            message = ngettext(
                "%(count)d document had changed since it was shown, and was passed over.",
                "%(count)d documents had changed since they were shown, and were passed over.",
                count,
            )
            messages.warning(request, message % {"count": count})
        return redirect("review")
    return _sheet(request, document, left_out=set(shown) - kept)


@allow(REVIEWERS)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    lead = get_object_or_404(visible(request.user, Decision.objects), pk=pk, before__has_key="others")
    with showing_refusal(request):
        count = undo_group(lead, by=request.user)
        claim_document(lead.document, request.user)
        message = ngettext(
            "The decision on %(count)d document was undone, and what it taught was withdrawn.",
            "The decision on %(count)d documents was undone, and what it taught was withdrawn.",
            count,
        )
        messages.success(request, message % {"count": count})
    return redirect("document", lead.document_id)


def _sheet(request: Request, document: Document, left_out: set[uuid.UUID]) -> HttpResponse:
    if not still_waits(document):
        messages.info(request, _("This document is not waiting for review any more."))
        return redirect("document", document.pk)
    score_outdated(visible(request.user, group_members(document)))
    size = visible(request.user, group_members(document)).count()
    if size < 2:
        messages.info(request, _("No other waiting document is like this one."))
        return redirect("document", document.pk)
    claim_document(document, request.user)
    members = contact_sheet(document, request.user)
    context = {
        "document": document,
        "members": members,
        "left_out": left_out,
        "beyond": max(0, size - len(members)),
        "choices": suggested_choices(
            document, [member for member, _likeness in members], viewer=request.user
        ),
        "other_reviewer": other_reviewer(document, request.user),
        **last_decision(request),
    }
    return render(request, "groups/sheet.html", context)


def _shown(data: QueryDict) -> dict[uuid.UUID, int]:
    """Each value is "id:version"."""
    shown = {}
    for value in data.getlist("shown"):
        pk, _colon, version = value.partition(":")
        if version.isdecimal() and len(version) < 10:
            shown.update(dict.fromkeys(valid_ids([pk]), int(version)))
    return shown
