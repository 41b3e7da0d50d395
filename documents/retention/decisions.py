"""Archivists' decisions on records and on whole template classes."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.models import CLASSIFIED
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import reschedule
from documents.retention.jobs import SUGGEST, refresh_suggestions
from documents.retention.modelling.jobs import train_if_due
from documents.retention.models import ClassRule, Record, RetentionDecision, Rule
from documents.retention.ordering import may_be_shorter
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
REFRESHED_AFTER_A_DECISION = 200


@dataclass(frozen=True)
class Seen:
    """A record as the archivist saw it. Its suggestion may have been replaced since."""

    record_id: uuid.UUID
    version: int
    suggested_id: int | None


def confirm_retention(record: Record, rule: Rule, *, by: User | None, reason: str = "") -> uuid.UUID:
    batch = confirm_records(
        [Seen(record.pk, record.version, record.suggested_id)], rule, by=by, reason=reason
    )
    record.refresh_from_db()
    return batch


@transaction.atomic
def confirm_records(
    seen: Sequence[Seen], rule: Rule | None, *, by: User | None, reason: str = ""
) -> uuid.UUID:
    """Give each record `rule`, or with None the suggestion that was seen: all or none. Returns the batch."""
    reason = cleaned_reason(reason, required=False)
    rules = Rule.objects.in_bulk({one.suggested_id for one in seen if one.suggested_id})
    batch = uuid.uuid4()
    for one in sorted(set(seen), key=lambda one: one.record_id):
        record = Record.objects.select_for_update().filter(pk=one.record_id, version=one.version).first()
        if record is None or record.document.binned_at:
            raise ConflictError("stale_version", _("Someone else has decided meanwhile. Look again."))
        suggested = rules.get(one.suggested_id or 0)
        _decide(record, _usable(rule or suggested), suggested, reason, by, batch)
    reschedule(one.record_id for one in seen)
    # Until there is a model, each decision is a similar record for those next in the queue.
    refresh_suggestions(keep_models=True, limit=REFRESHED_AFTER_A_DECISION)
    train_if_due()
    return batch


@transaction.atomic
def undo_retention(batch: uuid.UUID, *, by: User | None, only: Sequence[uuid.UUID] = ()) -> list[Record]:
    """Take back the decisions made together, or `only` some records' among them, unless replaced since."""
    records = []
    decisions = RetentionDecision.objects.filter(batch=batch).order_by("record_id")
    for decision in decisions.filter(record__in=only) if only else decisions:
        record = Record.objects.select_for_update().get(pk=decision.record_id)
        if not record.decisions.filter(pk=decision.pk, standing=True).update(
            standing=False, undone_at=timezone.now()
        ):
            continue
        # A rule of an edition that has been retired since is not brought back.
        restorable = usable_rules().filter(pk=decision.before["rule_id"]).exists()
        earlier = record.decisions.filter(undone_at=None).order_by("pk").last() if restorable else None
        record.rule_id = decision.before["rule_id"] if earlier else None
        record.confirmed_at = earlier.created_at if earlier else None
        record.suggested_at = None
        record.version += 1
        record.save()
        if earlier:
            record.decisions.filter(pk=earlier.pk).update(standing=True)
        forget_text(record.pk)
        records.append(update_record(record.document))
        UNDONE.record(by, record.pk, rule=decision.rule.code)
    if not records:
        raise ConflictError("not_standing", _("That decision was already undone or replaced by a later one."))
    refresh_suggestions(keep_models=True, limit=REFRESHED_AFTER_A_DECISION)
    return records


@transaction.atomic
def approve_class_rule(template_class: TemplateClass, rule: Rule, *, by: User | None) -> ClassRule:
    """Cover the class's waiting and future documents, and those of the classes below it."""
    approval, created = ClassRule.objects.get_or_create(
        template_class=template_class, defaults={"rule": _usable(rule), "approved_by": by}
    )
    if approval.rule_id != rule.pk:
        raise ConflictError(
            "already_approved", _("This template has another approved rule. Withdraw that first.")
        )
    if created:
        APPROVED.record(by, approval.pk, template=template_class.path, rule=rule.code)
        _update_class(template_class)
    return approval


@transaction.atomic
def withdraw_class_rule(approval: ClassRule, *, by: User | None) -> None:
    """The records that it covered return to the queue."""
    WITHDRAWN.record(by, approval.pk, template=approval.template_class.path, rule=approval.rule.code)
    approval.delete()
    _update_class(approval.template_class)


def _decide(
    record: Record, rule: Rule, suggested: Rule | None, reason: str, by: User | None, batch: uuid.UUID
) -> None:
    if not reason and (standing := record.rule or suggested) and may_be_shorter(rule, standing):
        message = _("“%(rule)s” may keep the record for less time than “%(other)s”. Give a reason.")
        raise RefusedError(REASON_NEEDED, message % {"rule": rule, "other": standing})
    record.decisions.update(standing=False)
    record.decisions.create(
        rule=rule,
        suggested=suggested,
        source=record.source if suggested else "",
        reason=reason,
        by=by,
        batch=batch,
        before={"rule_id": record.rule_id},
    )
    record.rule, record.by_class_rule, record.confirmed_at = rule, False, timezone.now()
    record.version += 1
    record.save()
    learn_from(record)
    CONFIRMED.record(by, record.pk, rule=rule.code, agreed=rule == suggested)


def _usable(rule: Rule | None) -> Rule:
    if rule is None:
        raise RefusedError("no_rule", _("A record has no suggestion yet. Choose a rule for it."))
    if not usable_rules().filter(pk=rule.pk).exists():
        raise RefusedError("unusable_rule", _("A heading, or a rule of a retired edition, cannot be chosen."))
    return rule


def _update_class(template_class: TemplateClass) -> None:
    records = Record.objects.filter(
        within(template_class, "document__template_class"), document__status__in=CLASSIFIED
    )
    for record in records.exclude(rule__isnull=False, by_class_rule=False).select_related(
        "document__template_class"
    ):
        update_record(record.document)
    SUGGEST.enqueue()
