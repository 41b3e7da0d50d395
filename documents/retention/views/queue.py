"""The archivist's loop: take the next record, decide, undo."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import ARCHIVISTS, EVERYONE, Request, allow
from core.errors import RefusedError
from core.models import User
from core.web import showing_refusal, valid_ids, way_back
from documents.access import document_for, visible
from documents.listing import Tally, tally
from documents.retention.custody.impact import Impact, impact_between
from documents.retention.custody.scheduling import terms_of
from documents.retention.decisions import (
    REASON_NEEDED,
    UNDONE_RULE,
    Seen,
    approve_class_rule,
    confirm_records,
    covered_by,
    undo_retention,
)
from documents.retention.dossiers.deciding import extend_to_dossier, undo_in_steps
from documents.retention.groups.sheets import grouped
from documents.retention.models import ClassRule, Record, RetentionDecision, Rule
from documents.retention.protection.effects import terms_after
from documents.retention.protection.questions import in_question, open_questions
from documents.retention.records import approved_rules, needs_rule, queued_records, waiting_records
from documents.retention.schedule.rules import search_rules, usable_rules
from documents.retention.suggestions.awaiting import await_suggestion
from documents.retention.views.forms import MOST_AT_ONCE, DecisionForm

LAST_BATCH = "last_retention_batch"
MATES_COUNTED = 1000


@allow(ARCHIVISTS)
@require_safe
def next_record(request: Request) -> HttpResponse:
    given = visible(request.user, Record.objects).filter(pk__in=valid_ids(request.GET.getlist("after")))
    later = Q()
    if after := given.first():
        later = Q(created_at__gt=after.created_at) | Q(pk__gt=after.pk)
        later &= Q(created_at__gte=after.created_at)
    if found := _first_queued(request.user, later) or _first_queued(request.user, Q()):
        return redirect("record", found.pk)
    return render(
        request,
        "retention/queue_empty.html",
        {"decided": take_last_batch(request), "asked": visible(request.user, open_questions()).exists()},
    )


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def record(request: Request, pk: uuid.UUID) -> HttpResponse:
    records = visible(request.user, Record.objects).select_related("document__template_class", "rule")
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
    template = document.settled_class
    context = {
        **_suggestion(shown, request.user, asked.get("choice")),
        "document": document,
        "asked": asked,
        "impact": asked and effect_of_choice(asked["seen"], asked["choice"], request.user),
        "template": template,
        "class_rule": template and approved_rules({template.pk}),
        "waiting": _count_queued(request.user),
        "decisions": shown.decisions.filter(standing=True).select_related("by", "rule"),
        "decided": take_last_batch(request),
    }
    return render(request, "retention/record.html", context)


@allow(ARCHIVISTS)
@require_safe
def suggestion(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Answer a record page's polling with its suggestion, or with 204 while that is still on its way."""
    shown = get_object_or_404(visible(request.user, Record.objects), pk=pk, document__binned_at=None)
    context = _suggestion(shown, request.user)
    return (
        HttpResponse(status=204)
        if context["awaited"]
        else render(request, "retention/_suggestion.html", context)
    )


@allow(EVERYONE)
@require_safe
def card(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Answer a document page's polling with its retention card, or with 204 while that is on its way."""
    shown = get_object_or_404(visible(request.user, Record.objects), pk=pk, document__binned_at=None)
    if await_suggestion(shown):
        return HttpResponse(status=204)
    return render(request, "retention/_record_card.html", {"document": document_for(request.user, pk)})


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
        approved = ClassRule.objects.filter(batch=batch).exists()
        only = valid_ids(request.POST.getlist("record"))
        made = visible(request.user, RetentionDecision.objects, "record__document").filter(batch=batch)
        # No page confirms more at once, so a larger batch is a dossier's, which a job has made.
        large = not only and made.filter(standing=True)[MOST_AT_ONCE:].exists()
        records = (undo_in_steps if large else undo_retention)(batch, by=request.user, only=only)
        messages.success(request, _("The decision was undone."))
        if large:
            messages.info(request, _("It is being undone for the other records in the background."))
        if approved:
            message = _(
                "So was the approval for its template. The records that it covered wait for a decision."
            )
            messages.info(request, message)
        if back := way_back(request):
            return redirect(back)
        if len(records) == 1:
            return redirect("record", records[0].pk)
    return redirect("records")


def take_last_batch(request: Request) -> list[RetentionDecision]:
    """Take the decisions just made out of the session, so that the next page alone offers to undo them."""
    batch = request.session.pop(LAST_BATCH, None)
    decisions = visible(request.user, RetentionDecision.objects, "record__document")
    standing = decisions.filter(standing=True).select_related("rule", "record__document")
    return list(standing.filter(batch=batch)) if batch else []


def effect_of_choice(seen: Sequence[Seen], rule: Rule | None, viewer: User | None = None) -> Impact | None:
    """What the decision would do once it has a reason; None if it would be refused all the same."""
    before = terms_of(one.record_id for one in seen)
    try:
        return impact_between(
            before, terms_after(before, lambda: confirm_records(seen, rule, by=viewer, reason="-")), viewer
        )
    except RefusedError:
        return None


def _queued(viewer: User) -> list[QuerySet[Record]]:
    """The queue's two parts, which share no record. Each has its own index."""
    asked = visible(viewer, queued_records()).filter(in_question()).exclude(needs_rule())
    return [visible(viewer, waiting_records()), asked]


def _first_queued(viewer: User, wanted: Q) -> Record | None:
    parts = (part.filter(wanted).only("created_at") for part in _queued(viewer))
    firsts = (part.order_by("created_at", "pk").first() for part in parts)
    return min(filter(None, firsts), key=lambda record: (record.created_at, record.pk), default=None)


def _count_queued(viewer: User) -> Tally:
    return Tally(sum(tally(part).number for part in _queued(viewer)))


@transaction.atomic
def _decide(request: Request, form: DecisionForm) -> None:
    if not form.is_valid() or not (rule := form.cleaned_data["choice"]):
        raise RefusedError("incomplete", _("The form was incomplete. Choose the rule again."))
    batch = confirm_records(
        form.cleaned_data["seen"], rule, by=request.user, reason=form.cleaned_data["reason"]
    )
    if "for_dossier" in request.POST:
        extend_to_dossier(batch)
    if template := form.cleaned_data["for_class"]:
        approval = approve_class_rule(template, rule, by=request.user, batch=batch)
        count = visible(request.user, covered_by(approval)).count()
        message = ngettext(
            "The rule now covers %(count)d more document of “%(template)s”, and future ones.",
            "The rule now covers %(count)d more documents of “%(template)s”, and future ones.",
            count,
        )
        message = message if count else _("The rule now covers future documents of “%(template)s”.")
        messages.info(request, message % {"template": template, "count": count})
    request.session[LAST_BATCH] = str(batch)


def _suggestion(shown: Record, viewer: User, asked: Rule | None = None) -> dict[str, Any]:
    awaited = not asked and await_suggestion(shown)
    left_out = not shown.rule_id and shown.left_out.filter(rule=shown.suggested_id).exists()
    mates = grouped(viewer).filter(group=shown.group) if shown.group and not shown.rule_id else None
    return {
        "record": shown,
        "awaited": awaited,
        "left_out": left_out,
        "choices": _choices(shown, asked, awaited or left_out or shown.is_guess),
        "mates": mates.exclude(pk=shown.pk)[:MATES_COUNTED].count() if mates is not None else 0,
        "mates_counted": MATES_COUNTED,
    }


def _choices(shown: Record, asked: Rule | None, doubted: bool) -> list[dict[str, Any]]:
    """The rules to offer: the record's own, then those in question, then the suggestions.

    Enter must not confirm a doubted suggestion, nor one in the place of a former rule, so neither is marked.
    """
    questions = shown.document.questions.filter(declined=False).exclude(rule=None).order_by("pk")
    named = list(questions.exclude(detail=UNDONE_RULE).values_list("rule", flat=True))
    shares = dict([(shown.suggested_id, shown.confidence), *shown.evidence.get("alternatives", [])])
    guess = None if doubted or named else shown.suggested_id
    marked = asked.pk if asked else shown.rule_id or guess
    order = [pk for pk in dict.fromkeys([shown.rule_id, *named, *shares, marked]) if pk]
    rules = usable_rules().in_bulk(order)
    return [
        {"rule": rules[pk], "confidence": shares.get(pk), "marked": pk == marked}
        for pk in order
        if pk in rules
    ]
