"""Archivists' decisions: confirming records' rules, approving a rule for a template, and undoing both."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.access import visible
from documents.models import CLASSIFIED, Document
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import catch_up, documents_of, lock_custody, reschedule, terms_of
from documents.retention.custody.sharing import require_own_dossiers
from documents.retention.jobs import SUGGEST, hurry_suggestions
from documents.retention.modelling.jobs import train_if_due
from documents.retention.models import ClassRule, LeftOut, News, Record, RetentionDecision, Rule
from documents.retention.ordering import covers, may_be_shorter
from documents.retention.protection.effects import shortens
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Cause, Question
from documents.retention.protection.questions import ask, asked_of
from documents.retention.protection.rules import (
    approved_rules,
    decline_templates,
    follow_templates,
    remember,
    set_rule,
)
from documents.retention.protection.staff_acts import follow_tree
from documents.retention.records import learn_from, update_record
from documents.retention.schedule.rules import usable_rules
from models_registry.classes import within
from models_registry.corpus import forget_text
from models_registry.models import TemplateClass

CONFIRMED = Action("retention_confirmed", gettext_lazy("Confirmed a retention rule"))
UNDONE = Action("retention_undone", gettext_lazy("Undid a retention decision"))
APPROVED = Action("class_rule_approved", gettext_lazy("Approved a rule for a template"))
WITHDRAWN = Action("class_rule_withdrawn", gettext_lazy("Withdrew a template's rule"))

REASON_NEEDED = "reason_needed"
UNDONE_RULE = {"undone": True}
"""Marks a former rule that an archivist took back as a slip, so that the next decision needs no reason."""


@dataclass(frozen=True)
class Seen:
    """A record as the archivist saw it. Its suggestion may have been replaced since."""

    record_id: uuid.UUID
    version: int
    suggested_id: int | None
    doubted: bool = False  # The page said that the suggestion was only a guess.
    unseen: bool = False  # Only a sample of its group was on the page.


def confirm_retention(record: Record, rule: Rule, *, by: User | None, reason: str = "") -> uuid.UUID:
    """Confirm a rule for one record, and return the batch id by which it can be undone."""
    batch = confirm_records(
        [Seen(record.pk, record.version, record.suggested_id)], rule, by=by, reason=reason
    )
    record.refresh_from_db()
    return batch


@transaction.atomic
def confirm_records(
    seen: Sequence[Seen], rule: Rule | None, *, by: User | None, reason: str = ""
) -> uuid.UUID:
    """Give `rule` to all the records or to none, and return the batch id by which that can be undone.

    With no rule, each record gets the suggestion that the archivist saw. Records whose suggestion is only a
    guess are then left out.
    """
    reason = cleaned_reason(reason, required=False)
    lock_custody()
    if rule is None:
        seen = _without_guesses(seen, by)
    rules = Rule.objects.in_bulk({one.suggested_id for one in seen if one.suggested_id})
    batch, ids = uuid.uuid4(), {one.record_id for one in seen}
    ruled = set(Record.objects.filter(pk__in=ids).exclude(rule=None).values_list("pk", flat=True))
    before = {} if reason else {pk: term for pk, term in terms_of(ruled).items() if pk in ruled}
    for one in sorted(set(seen), key=lambda one: one.record_id):
        record = visible(by, Record.objects).filter(pk=one.record_id, version=one.version).first()
        if record is None or record.document.binned_at:
            raise ConflictError("stale_version", _("Someone else has decided meanwhile. Look again."))
        suggested = rules.get(one.suggested_id or 0)
        _decide(record, _usable(rule or suggested), suggested, reason, by, batch, one.unseen)
    if shortens(before, terms_of(before)):
        raise RefusedError(REASON_NEEDED, _("A record could then be eliminated sooner. Give a reason."))
    reschedule(ids)
    hurry_suggestions()
    train_if_due()
    return batch


@transaction.atomic
def undo_retention(batch: uuid.UUID, *, by: User | None, only: Sequence[uuid.UUID] = ()) -> list[Record]:
    """Undo the decisions of a batch that still stand, or `only` those on some of its records.

    A template's approval that was made with them goes too. The undone rule protects each record until it is
    decided again.
    """
    lock_custody()
    standing = visible(by, RetentionDecision.objects, "record__document").filter(standing=True)
    decisions = standing.filter(batch=batch).order_by("record_id")
    if not (undone := list(decisions.filter(record__in=only) if only else decisions)):
        raise ConflictError("not_standing", _("That decision was already undone or replaced by a later one."))
    for approval in ClassRule.objects.filter(batch=batch):
        _withdraw(approval, by, Act.UNDONE)
    records = [_undo(decision, by) for decision in undone]
    left_out = visible(by, LeftOut.objects, "record__document").filter(batch=batch)
    if not standing.filter(batch=batch).exists():
        Record.objects.filter(pk__in=left_out.values("record")).update(suggested_at=None)
        left_out.delete()
    catch_up()
    hurry_suggestions()
    return records


@transaction.atomic
def approve_class_rule(
    template_class: TemplateClass, rule: Rule, *, by: User | None, batch: uuid.UUID | None = None
) -> ClassRule:
    """Approve a rule for the waiting and future documents of a template and of those below it.

    Undoing the decisions of `batch` takes the approval back.
    """
    require_every_unit(by)
    lock_custody()
    approval, created = ClassRule.objects.get_or_create(
        template_class=template_class, defaults={"rule": _usable(rule), "approved_by": by, "batch": batch}
    )
    if approval.rule_id != rule.pk:
        raise ConflictError(
            "already_approved", _("This template has another approved rule. Withdraw that first.")
        )
    if created:
        APPROVED.record(by, approval.pk, template=template_class.path, rule=rule.code)
        follow_tree(template_class)
    return approval


@transaction.atomic
def withdraw_class_rule(approval: ClassRule, *, by: User | None, reason: str = "", keep: bool = False) -> int:
    """End an approval, and return how many records it covered. None of them can be erased sooner.

    They return to the queue, where the rule protects them until each is decided; with `keep`, they keep it.
    """
    reason = cleaned_reason(reason, required=False)
    lock_custody()
    if not (standing := ClassRule.objects.filter(pk=approval.pk).first()):
        raise ConflictError("not_standing", _("That approval has already been withdrawn."))
    count = _withdraw(standing, by, Act.WITHDRAWN, reason, keep)
    catch_up()
    SUGGEST.enqueue()
    return count


def covered_by(approval: ClassRule) -> QuerySet[Document]:
    """The documents that have their rule through this approval, those in the bin included."""
    return _classed_under(approval).filter(record__by_class_rule=True, record__rule=approval.rule_id)


def refuse_shorter(rule: Rule, others: Iterable[Rule | None]) -> None:
    """Ask for a reason if `rule` may keep a record for less time than one of the others."""
    for other in others:
        if other and may_be_shorter(rule, other):
            message = _("“%(rule)s” may keep the record for less time than “%(other)s”. Give a reason.")
            raise RefusedError(REASON_NEEDED, message % {"rule": rule, "other": other})


def _classed_under(approval: ClassRule) -> QuerySet[Document]:
    """The documents of the approval's template and of those below it that have no approval of their own."""
    node = approval.template_class
    documents = Document.with_binned.filter(within(node), status__in=CLASSIFIED)
    for nearer in ClassRule.objects.filter(within(node)).exclude(template_class=node):
        documents = documents.exclude(within(nearer.template_class))
    return documents


def _withdraw(approval: ClassRule, by: User | None, act: Act, reason: str = "", keep: bool = False) -> int:
    require_every_unit(by)
    node, rule, covered = approval.template_class, approval.rule, covered_by(approval)
    count = covered.count()
    WITHDRAWN.record(by, approval.pk, template=node.path, rule=rule.code, records=count, kept=keep)
    approval.delete()
    if keep or approved_rules({node.pk}):  # A template above it has an approval, which they now follow.
        note(covered, act, before=rule, after=rule, by=by, reason=reason)
    else:
        ask(covered, Cause.FORMER, rule=rule, detail=UNDONE_RULE if act == Act.UNDONE else None)
        set_rule(covered, rule, None, act, by=by, reason=reason)
    if keep:
        decline_templates(covered)
    follow_templates(Document.with_binned.filter(within(node)))
    return count


def _without_guesses(seen: Sequence[Seen], by: User | None) -> list[Seen]:
    """Drop the records whose suggestion is a guess or is being renewed. Refuses if none is left."""
    records = visible(by, Record.objects).filter(pk__in=[one.record_id for one in seen])
    doubted = {(one.pk, one.suggested_id) for one in records if one.is_guess or one.behind}
    kept = [one for one in seen if not one.doubted and (one.record_id, one.suggested_id) not in doubted]
    if seen and not kept:
        message = _("These suggestions are only guesses, so none was confirmed. Choose a rule for them.")
        raise RefusedError("only_guesses", message)
    return kept


def _decide(
    record: Record,
    rule: Rule,
    suggested: Rule | None,
    reason: str,
    by: User | None,
    batch: uuid.UUID,
    unseen: bool,
) -> None:
    """Store the decision on one record, close its questions about rules, and learn from its text."""
    document = documents_of([record.pk])
    asked = list(asked_of(document, Cause.TEMPLATE, Cause.FORMER).select_related("rule"))
    protecting = [record.rule, *(one.rule for one in asked if not one.declined)]
    if not all(covers(rule, other) for other in protecting if other):
        require_own_dossiers(by, document)
    others = [one.rule for one in asked if not one.declined and one.detail != UNDONE_RULE]
    if not reason:
        refuse_shorter(rule, [record.rule or suggested, *others])
    agreed = rule == suggested and record.rule in (None, rule) and not record.is_stranger
    record.decisions.update(standing=False)
    record.decisions.create(
        rule=rule,
        suggested=suggested,
        source=record.source if suggested else "",
        reason=reason,
        by=by,
        batch=batch,
        unseen=unseen,
        news=News.NONE if unseen else News.AGREEMENT if agreed else News.CORRECTION,
        before={
            "rule_id": record.rule_id,
            "by_class_rule": record.by_class_rule,
            "former": [one.rule_id for one in asked if one.rule_id and not one.declined],
        },
    )
    note(document, Act.CONFIRMED, before=record.rule, after=rule, reason=reason, by=by)
    Question.objects.filter(pk__in=[one.pk for one in asked]).delete()
    record.rule, record.by_class_rule, record.confirmed_at = rule, False, timezone.now()
    record.version, record.behind = record.version + 1, False
    record.save()
    learn_from(record)
    CONFIRMED.record(by, record.pk, rule=rule.code, agreed=rule == suggested)


def _undo(decision: RetentionDecision, by: User | None) -> Record:
    """Give a record back the rule that it had before the decision."""
    record, document, before = decision.record, documents_of([decision.record_id]), decision.before
    news = News.NONE if decision.unseen else News.CORRECTION
    record.decisions.filter(pk=decision.pk).update(standing=False, undone_at=timezone.now(), news=news)
    # A rule of an edition that has been retired since is not brought back.
    rule = usable_rules().filter(pk=before["rule_id"]).first()
    set_rule(document, record.rule, rule, Act.UNDONE, by=by)
    earlier = record.decisions.filter(undone_at=None).order_by("pk").last()
    if rule and earlier and not before.get("by_class_rule"):
        record.decisions.filter(pk=earlier.pk).update(standing=True)
        Record.objects.filter(pk=record.pk).update(by_class_rule=False, confirmed_at=earlier.created_at)
    for former in Rule.objects.filter(pk__in=before.get("former", ())):
        remember(document, former)
    if record.rule:
        remember(document, record.rule, **UNDONE_RULE)
    forget_text(record.pk)
    UNDONE.record(by, record.pk, rule=decision.rule.code)
    return update_record(record.document)


def _usable(rule: Rule | None) -> Rule:
    if rule is None:
        raise RefusedError("no_rule", _("A record has no suggestion yet. Choose a rule for it."))
    if not usable_rules().filter(pk=rule.pk).exists():
        raise RefusedError("unusable_rule", _("A heading, or a rule of a retired edition, cannot be chosen."))
    return rule
