"""The pages that create, change and delete a rule."""

from typing import Any

from django.contrib import messages
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal
from documents.retention import jobs
from documents.retention.models import Destination, Edition, Rule, RuleChange
from documents.retention.schedule.columns import LABELS
from documents.retention.schedule.editing import (
    as_changed,
    change_rule,
    create_rule,
    delete_rule,
    gaps,
    why_kept,
)
from documents.retention.schedule.forms import RuleForm
from documents.retention.schedule.periods import describe_months
from documents.retention.schedule.previews import Preview, concerning_records, preview_of
from documents.retention.schedule.views.common import confirming, edition_url
from documents.retention.views.common import for_every_unit

_CHANGES = LABELS | {
    "suspended_by_holds": LABELS["suspended"],
    "moved": gettext_lazy("Its records moved"),
}


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@for_every_unit
def create(request: Request, pk: int) -> HttpResponseBase:
    return _rule_page(request, get_object_or_404(Edition, pk=pk), None)


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: Request, pk: int) -> HttpResponseBase:
    rule = get_object_or_404(Rule, pk=pk)
    page = for_every_unit(_rule_page) if request.method == "POST" else _rule_page
    return page(request, rule.edition, rule)


@allow(ARCHIVISTS)
@require_POST
@for_every_unit
def delete(request: Request, pk: int) -> HttpResponseBase:
    rule = get_object_or_404(Rule, pk=pk)
    with showing_refusal(request):
        delete_rule(rule, request.user)
        jobs.refresh_suggestions()
        messages.success(request, _("The rule is deleted."))
        return redirect(edition_url(rule.edition_id))
    return redirect("rule", pk)


def _rule_page(request: Request, edition: Edition, rule: Rule | None) -> HttpResponseBase:
    form = RuleForm(request.POST or None, edition, rule)
    context: dict[str, Any] = {"form": form, "edition": edition, "rule": rule}
    if form.is_valid():
        try:
            if saved := _save(request, edition, rule, form):
                messages.success(request, _("The rule is saved."))
                return redirect("rule", saved.pk)
        except RefusedError as error:
            form.add_error(None, error.message)
        if rule and (preview := _preview(rule, form)):
            context |= {"preview": preview, "reason": request.POST.get("reason", "")}
    if rule:
        history = [(change, _differences(change)) for change in rule.changes.select_related("by")]
        kept = "" if request.user.is_confined else why_kept(rule)  # It counts every unit's records.
        context |= {"gaps": gaps(rule), "kept": kept, "history": history}
    return render(request, "retention/schedule/rule.html", context)


def _save(request: Request, edition: Edition, rule: Rule | None, form: RuleForm) -> Rule | None:
    """Save the form's rule. Returns None instead if the person must first see what it does to records."""
    if rule is None:
        created = create_rule(edition, form.values(), request.user)
        jobs.refresh_suggestions()
        return created
    if not request.POST.get("previewed") and concerning_records({rule: as_changed(rule, form.values())}):
        return None
    with confirming(request, lambda: _preview(rule, form)) as reason:
        return change_rule(rule, form.values(), request.user, form.cleaned_data["seen"], reason)


def _preview(rule: Rule, form: RuleForm) -> Preview | None:
    stored = get_object_or_404(Rule, pk=rule.pk)
    return preview_of({stored: as_changed(stored, form.values())}, f"rule {rule.pk}")


def _differences(change: RuleChange) -> list[tuple[object, ...]]:
    return [
        (
            _CHANGES.get(name.removesuffix("_months").removesuffix("_id"), name),
            *(_words(name, v) for v in pair),
        )
        for name, pair in change.changes.items()
    ]


def _words(name: str, value: Any) -> object:
    if value is None or value == "":
        return "—"
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if name == "parent_id":
        return Rule.objects.filter(pk=value).first() or _("A deleted rule")
    if name == "destination":
        return Destination(value).label
    return describe_months(value) if name.endswith("_months") else value
