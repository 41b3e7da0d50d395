"""The list of records, where many are confirmed at once, and the rules approved for templates."""

import uuid
from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.models import User
from core.paging import bounded_page
from core.web import showing_refusal
from documents.access import visible
from documents.figures import counted_apart
from documents.listing import tally
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.decisions import (
    REASON_NEEDED,
    Seen,
    confirm_records,
    covered_by,
    withdraw_class_rule,
)
from documents.retention.models import ClassRule, RetentionDecision, Rule
from documents.retention.protection.rules import approved_rules
from documents.retention.suggestions.awaiting import await_corrections
from documents.retention.views.common import for_every_unit
from documents.retention.views.forms import DecisionForm, RecordFilter
from documents.retention.views.queue import LAST_BATCH, effect_of_choice, take_last_batch

PAGE_SIZE = 50


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def records(request: Request) -> HttpResponse:
    posted, impact = {}, None
    if request.method == "POST":
        form = DecisionForm(request.POST)
        valid, posted = form.is_valid(), form.cleaned_data
        changing = request.POST.get("action") == "change"
        if not valid or (changing and not posted["choice"]):
            messages.error(request, str(form.errors.get("seen", [_("Find and choose a rule first.")])[0]))
        else:
            rule = posted["choice"] if changing else None
            try:
                batch = confirm_records(posted["seen"], rule, by=request.user, reason=posted["reason"])
                request.session[LAST_BATCH] = str(batch)
                _say_left_out(request, posted["seen"], batch)
                return redirect(request.get_full_path())
            except RefusedError as refusal:
                messages.error(request, refusal.message)
                if refusal.code == REASON_NEEDED:
                    impact = effect_of_choice(posted["seen"], rule, request.user)
    filters = RecordFilter(request.GET, viewer=request.user)
    coming = await_corrections(request.user)
    page = bounded_page(filters.records(), PAGE_SIZE, request.GET.get("page"))
    context = {
        "form": filters,
        "page": page,
        "awaited": coming or any(record.is_awaited for record in page),
        "selected": {seen.record_id for seen in posted.get("seen", [])},
        "rules": [posted["choice"]] if posted.get("choice") else [],
        "impact": impact,
    }
    if request.htmx:
        return render(request, "retention/_records.html", context)
    return render(request, "retention/records.html", context | {"decided": take_last_batch(request)})


def _say_left_out(request: Request, seen: Sequence[Seen], batch: uuid.UUID) -> None:
    decided = visible(request.user, RetentionDecision.objects, "record__document").filter(batch=batch).count()
    if count := len({one.record_id for one in seen}) - decided:
        message = ngettext(
            "%(count)d record was left out, as its suggestion is a guess or is being renewed.",
            "%(count)d records were left out, as their suggestions are guesses or are being renewed.",
            count,
        )
        messages.warning(request, message % {"count": count})


@allow(ARCHIVISTS)
@require_safe
def class_rules(request: Request) -> HttpResponse:
    approvals = ClassRule.objects.select_related("template_class", "rule__edition", "approved_by")
    ordered = approvals.order_by("template_class__path")
    counted = _covered.read(request.user)
    sizes = dict(counted.value or ())
    rows = [(one, sizes.get(one.pk, "…")) for one in ordered]
    return render(request, "retention/class_rules.html", {"approvals": rows, "counted": counted})


@counted_apart
def _covered(viewer: User) -> list[tuple[int, int]]:
    approvals = ClassRule.objects.select_related("template_class")
    return [(one.pk, visible(viewer, covered_by(one)).count()) for one in approvals]


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@for_every_unit
def withdraw(request: Request, pk: int) -> HttpResponse:
    approval = get_object_or_404(ClassRule, pk=pk)
    if request.method == "POST":
        with showing_refusal(request):
            reason, keep = (
                cleaned_reason(request.POST.get("reason", "")),
                request.POST.get("records") == "keep",
            )
            count = withdraw_class_rule(approval, by=request.user, reason=reason, keep=keep)
            text = ngettext(
                "The approval was withdrawn. The %d record that it covered is still protected.",
                "The approval was withdrawn. The %d records that it covered are still protected.",
                count,
            )
            messages.success(request, text % count if count else _("The approval was withdrawn."))
            return redirect("class-rules")
    above = Rule.objects.filter(pk__in=approved_rules({approval.template_class.parent_id}).values()).first()
    covered = tally(visible(request.user, covered_by(approval)))
    context = {"approval": approval, "covered": covered, "above": above}
    return render(request, "retention/protection/withdraw.html", context)
