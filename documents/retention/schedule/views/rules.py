from typing import Any

from django.contrib import messages
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from documents.retention import jobs
from documents.retention.custody.impact import impact_of
from documents.retention.models import Destination, Edition, Rule, RuleChange
from documents.retention.schedule.columns import LABELS
from documents.retention.schedule.editing import (
    as_changed,
    change_rule,
    create_rule,
    delete_rule,
    gaps,
    terms_key,
    why_kept,
)
from documents.retention.schedule.forms import RuleForm
from documents.retention.schedule.periods import describe_months
from documents.retention.schedule.views.common import edition_url
from documents.views.common import showing_refusal


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def create(request: Request, pk: int) -> HttpResponseBase:
    return _rule_page(request, get_object_or_404(Edition, pk=pk), None)


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: Request, pk: int) -> HttpResponseBase:
    rule = get_object_or_404(Rule, pk=pk)
    return _rule_page(request, rule.edition, rule)


@allow(ARCHIVISTS)
@require_POST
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
    preview = _preview(request, rule, form) if rule and form.is_valid() else {}
    if form.is_valid() and not preview:
        try:
            if rule:
                saved = change_rule(rule, form.values(), request.user, form.cleaned_data["seen"])
            else:
                saved = create_rule(edition, form.values(), request.user)
        except RefusedError as error:
            form.add_error(None, error.message)
        else:
            jobs.refresh_suggestions()
            messages.success(request, _("The rule is saved."))
            return redirect("rule", saved.pk)
    context: dict[str, Any] = {"form": form, "edition": edition, "rule": rule, **preview}
    if rule:
        history = [(change, _differences(change)) for change in rule.changes.select_related("by")]
        context |= {"gaps": gaps(rule), "kept": why_kept(rule), "history": history}
    return render(request, "retention/schedule/rule.html", context)


def _preview(request: Request, rule: Rule, form: RuleForm) -> dict[str, Any]:
    """What new terms would do to the rule's records, unless the person has just seen that."""
    changed = as_changed(rule, form.values())
    if terms_key(changed) in (terms_key(rule), request.POST.get("previewed")) or not rule.records.exists():
        return {}
    return {"impact": impact_of({rule.pk: changed}), "previewed": terms_key(changed)}


def _differences(change: RuleChange) -> list[tuple[object, ...]]:
    return [
        (LABELS.get(name.removesuffix("_months").removesuffix("_id"), name), *(_words(name, v) for v in pair))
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
