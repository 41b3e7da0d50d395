"""The archivist's loop: take the next record, decide, undo."""

import uuid
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from documents.models import CLASSIFIED
from documents.retention.decisions import REASON_NEEDED, approve_class_rule, confirm_records, undo_retention
from documents.retention.models import Record, RetentionDecision, Rule, Source
from documents.retention.records import approved_rules, waiting_records
from documents.retention.schedule.rules import search_rules, usable_rules
from documents.retention.views.forms import DecisionForm
from documents.views.common import showing_refusal, valid_ids

LAST_BATCH = "last_retention_batch"


@allow(ARCHIVISTS)
@require_safe
def next_record(request: Request) -> HttpResponse:
    waiting = later = waiting_records().order_by("created_at", "pk")
    if after := Record.objects.filter(pk__in=valid_ids(request.GET.getlist("after"))).first():
        later = waiting.filter(
            Q(created_at__gt=after.created_at) | Q(created_at=after.created_at, pk__gt=after.pk)
        )
    if found := later.first() or waiting.first():
        return redirect("record", found.pk)
    return render(request, "retention/queue_empty.html", {"decided": take_last_batch(request)})


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def record(request: Request, pk: uuid.UUID) -> HttpResponse:
    records = Record.objects.select_related("document__template_class", "rule")
    shown = get_object_or_404(records, pk=pk, document__binned_at=None)
    form, asked = DecisionForm(request.POST), {}
    if request.method == "POST":
        try:
            _decide(request, form)
            return redirect(reverse("retention", query={"after": str(pk)}))
        except RefusedError as refusal:
            messages.error(request, refusal.message)
            if refusal.code != REASON_NEEDED:
                return redirect("record", pk)
            asked = form.cleaned_data
    document = shown.document
    template = document.template_class if document.status in CLASSIFIED else None
    context = {
        "record": shown,
        "document": document,
        "choices": _choices(shown, asked.get("choice")),
        "asked": asked,
        "template": template,
        "class_rule": template and approved_rules({template.pk}),
        "waiting": waiting_records().count(),
        "decisions": shown.decisions.select_related("by", "rule").order_by("-pk"),
        "decided": take_last_batch(request),
    }
    return render(request, "retention/record.html", context)


@allow(ARCHIVISTS)
@require_safe
def search(request: Request) -> HttpResponse:
    text = request.GET.get("q", "")
    context = {"text": text, "rules": search_rules(text, 8) if text.strip() else []}
    return render(request, "retention/_found_rules.html", context)


@allow(ARCHIVISTS)
@require_POST
def undo(request: Request, batch: uuid.UUID) -> HttpResponse:
    with showing_refusal(request):
        records = undo_retention(batch, by=request.user, only=valid_ids(request.POST.getlist("record")))
        messages.success(request, _("The decision was undone."))
        if len(records) == 1:
            return redirect("record", records[0].pk)
    return redirect("records")


def take_last_batch(request: Request) -> list[RetentionDecision]:
    """The decisions just made, once, so that the page after them can offer to undo them."""
    batch = request.session.pop(LAST_BATCH, None)
    standing = RetentionDecision.objects.filter(standing=True).select_related("rule", "record__document")
    return list(standing.filter(batch=batch)) if batch else []


@transaction.atomic
def _decide(request: Request, form: DecisionForm) -> None:
    if not form.is_valid() or not (rule := form.cleaned_data["choice"]):
        raise RefusedError("incomplete", _("The form was incomplete. Choose the rule again."))
    batch = confirm_records(
        form.cleaned_data["seen"], rule, by=request.user, reason=form.cleaned_data["reason"]
    )
    if template := form.cleaned_data["for_class"]:
        approve_class_rule(template, rule, by=request.user)
        message = _("The rule now covers every document of “%(template)s”. Withdraw it under Template rules.")
        messages.info(request, message % {"template": template})
    request.session[LAST_BATCH] = str(batch)


def _choices(shown: Record, asked: Rule | None) -> list[dict[str, Any]]:
    """The standing rule or the suggestion first. A fallback is not marked, so Enter cannot confirm it."""
    shares = dict([(shown.suggested_id, shown.confidence), *shown.evidence.get("alternatives", [])])
    guess = None if shown.source == Source.FALLBACK else shown.suggested_id
    marked = asked.pk if asked else shown.rule_id or guess
    order = [pk for pk in dict.fromkeys([shown.rule_id, *shares, marked]) if pk]
    rules = usable_rules().in_bulk(order)
    return [
        {"rule": rules[pk], "confidence": shares.get(pk), "marked": pk == marked}
        for pk in order
        if pk in rules
    ]
