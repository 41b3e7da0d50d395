"""Creating, changing and deleting rules."""

import copy
import json
from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.retention import jobs
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import catch_up, lock_custody, mark_rules_outdated
from documents.retention.models import (
    TERMS,
    ClassRule,
    Edition,
    Equivalence,
    Record,
    RetentionDecision,
    Rule,
    RuleChange,
)
from documents.retention.ordering import covers
from documents.retention.protection.models import Question
from documents.retention.starting import ROUTINE_EVENTS, event_key
from models_registry.models import TrainingText

CREATED = Action("rule.created", gettext_lazy("Created a retention rule"))
CHANGED = Action("rule.changed", gettext_lazy("Changed a retention rule"))
DELETED = Action("rule.deleted", gettext_lazy("Deleted a retention rule"))

FIELDS = ("code", "subject", "parent_id", "heading", *TERMS, "notes", "scope_note", "to_complete")


def gaps(rule: Rule) -> list[str]:
    """What a rule lacks before it can lead to disposal."""
    if rule.heading:
        return []
    found = []
    if not rule.current_months and event_key(rule.current_event) in ROUTINE_EVENTS:
        found.append(_("The current phase has no period and no event that ends it."))
    event = event_key(rule.intermediate_event)
    if rule.intermediate_months is None and event and event in ROUTINE_EVENTS:
        found.append(_("The intermediate phase has a starting event but no period."))
    if not rule.destination:
        found.append(_("There is no destination."))
    return found


def values_of(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in FIELDS}


def path_of(rule: Rule) -> str:
    return f"{rule.parent.full_path} > {rule.subject}" if rule.parent else rule.subject


@transaction.atomic
def create_rule(edition: Edition, values: dict[str, Any], by: User | None) -> Rule:
    require_every_unit(by)
    rule = Rule(edition=edition, **values)
    _settle(rule)
    rule.save()
    CREATED.record(by, rule.pk, edition=edition.pk)
    return rule


@transaction.atomic
def change_rule(
    rule: Rule, values: dict[str, Any], by: User | None, seen: int | None = None, reason: str = ""
) -> Rule:
    """Change a rule and its dates. `seen` is how many changes it had when the person opened it."""
    require_every_unit(by)
    lock_custody()
    if seen is not None and seen != rule.changes.count():
        raise ConflictError("rule_changed", _("Someone has just changed this rule. Open it again."))
    rule = store_change(rule, values, by, reason)
    catch_up()
    jobs.refresh_suggestions()
    return rule


def store_change(rule: Rule, values: dict[str, Any], by: User | None, reason: str) -> Rule:
    """Save a change to a rule, with its history. Every change to a stored rule goes through here.

    Call under `lock_custody`, and `catch_up` afterwards.
    """
    reason = cleaned_reason(reason, required=False)
    rule = Rule.objects.get(pk=rule.pk)
    old, before = copy.copy(rule), values_of(rule)
    for name in values.keys() & FIELDS:
        setattr(rule, name, values[name])
    _settle(rule)
    changes = {name: [before[name], now] for name, now in values_of(rule).items() if now != before[name]}
    if not changes:
        return rule
    if rule.heading and "heading" in changes and count_uses([rule.pk]):
        message = _("The rule %(code)s is in use, so it cannot become a heading.")
        raise ConflictError("rule_in_use", message % {"code": old.code})
    rule.save()
    _renew_paths_below(rule)
    if changes.keys() & {"subject", "heading", "to_complete", *TERMS}:
        # Whoever reviewed these compared other terms.
        Equivalence.objects.filter(Q(old=rule) | Q(new=rule), applied_at=None).update(reviewed_by=None)
    if changes.keys() & {"to_complete", *TERMS}:
        mark_rules_outdated([rule.pk])
    RuleChange.objects.create(rule=rule, by=by, changes=changes, reason=reason)
    CHANGED.record(by, rule.pk, fields=list(changes), may_be_shorter=not covers(rule, old))
    return rule


def as_changed(rule: Rule, values: dict[str, Any]) -> Rule:
    """An unsaved copy with the terms that `change_rule` would give it."""
    changed = copy.copy(rule)
    for name in values.keys() & {"to_complete", *TERMS}:
        setattr(changed, name, values[name])
    changed.to_complete = changed.to_complete or bool(gaps(changed))
    return changed


def terms_key(rule: Rule) -> str:
    """A key that is equal for rules that give the same dates."""
    return json.dumps([getattr(rule, name) for name in ("to_complete", *TERMS)])


@transaction.atomic
def delete_rule(rule: Rule, by: User | None) -> None:
    require_every_unit(by)
    lock_custody()
    if reason := why_kept(rule):
        raise ConflictError("rule_in_use", reason)
    DELETED.record(by, rule.pk, edition=rule.edition_id, code=rule.code)
    Question.objects.filter(rule=rule, declined=True).delete()
    rule.delete()


def why_kept(rule: Rule) -> str:
    """Why the rule cannot be deleted; empty if it can."""
    counts = {
        _("records"): rule.records.count(),
        _("decisions"): RetentionDecision.objects.filter(rule=rule).count(),
        _("templates"): ClassRule.objects.filter(rule=rule).count(),
        _("questions"): Question.objects.filter(rule=rule, declined=False).count(),
        _("training texts"): TrainingText.objects.filter(label=rule.pk).count(),
        _("rules below it"): rule.children.count(),
    }
    uses = ", ".join(f"{what}: {count}" for what, count in counts.items() if count)
    return _("This rule is in use (%(uses)s), so it cannot be deleted.") % {"uses": uses} if uses else ""


def count_uses(rule_ids: Any) -> dict[int, Counter[str]]:
    """For each of these rules that is in use: its `records`, `classes`, `texts` and open `questions`."""
    uses: dict[int, Counter[str]] = {}
    kinds: list[tuple[str, Any, str]] = [
        ("records", Record.objects, "rule"),
        ("classes", ClassRule.objects, "rule"),
        ("texts", TrainingText.objects, "label"),
        ("questions", Question.objects.filter(declined=False), "rule"),
    ]
    for kind, users, field in kinds:
        rows = users.filter(**{f"{field}__in": rule_ids}).values_list(field).annotate(Count("pk"))
        for pk, count in rows:
            uses.setdefault(pk, Counter())[kind] = count
    return uses


def _settle(rule: Rule) -> None:
    """Check a rule's edition, code and parent, and set its path and whether it is still to complete."""
    if rule.edition.retired:
        raise ConflictError("edition_retired", _("A retired edition cannot be changed."))
    if rule.edition.rules.filter(code=rule.code).exclude(pk=rule.pk).exists():
        raise ConflictError("code_taken", _("Another rule of this edition has that code."))
    above = rule.parent
    while above:
        if above.pk == rule.pk or above.edition_id != rule.edition_id:
            raise RefusedError("bad_parent", _("A rule cannot stand under itself or in another edition."))
        above = above.parent
    rule.full_path = path_of(rule)
    rule.to_complete = not rule.heading and (rule.to_complete or bool(gaps(rule)))


def _renew_paths_below(rule: Rule) -> None:
    for child in rule.children.all():
        if (path := path_of(child)) != child.full_path:
            child.full_path = path
            child.save(update_fields=["full_path"])
            _renew_paths_below(child)
