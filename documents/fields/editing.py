"""Removing fields and rules, and carrying them through merges and divisions."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.access import require_every_unit
from core.audit import Action
from core.jobs import Claim, JobKind
from core.models import User
from core.text import fold
from documents.access import seen_by
from documents.fields.jobs import PRIORITY, extract_again
from documents.fields.models import LONGEST_NAME, Field, Origin, Rule, Value
from documents.fields.values import index_values
from documents.models import Document
from models_registry.models import TemplateClass

FIELD_REMOVED = Action("field_removed", _("Removed a field"))
RULE_REMOVED = Action("field_rule_removed", _("Removed a field's rule"))

BATCH = 200


@transaction.atomic
def remove_field(field: Field, *, by: User) -> None:
    """Remove a field from one class, with its rules and all its values there."""
    if by.is_confined and field.values.exclude(origin=Origin.RULE).exclude(seen_by(by, "document")).exists():
        require_every_unit(by)  # What people typed in other units could not be extracted again.
    FIELD_REMOVED.record(by, field.template_class_id, field=field.pk, template=field.template_class.path)
    drop_field(field)


def drop_field(field: Field) -> None:
    field.values.all().delete()
    REINDEX.enqueue(f"{field.template_class_id}:")
    field.delete()


@transaction.atomic
def remove_rule(rule: Rule, *, by: User) -> None:
    field = Field.objects.select_for_update().get(pk=rule.field_id)
    RULE_REMOVED.record(by, field.template_class_id, field=field.pk, rule=rule.pk)
    rule.delete()
    extract_again(field)


def follow_class(old: TemplateClass, new: TemplateClass) -> None:
    """Carry fields, rules and values from `old` to `new`, after a merge or a division moved documents."""
    for field in Field.objects.filter(template_class=old):
        heir = _heir(field, new)
        known = [rule.content for rule in heir.rules.all()]
        for rule in field.rules.all():
            if rule.content not in known:
                heir.rules.create(content=rule.content, source_id=rule.source_id, created_at=rule.created_at)
        moved = field.values.filter(document__template_class=new)
        taken = Value.objects.filter(name=heir.name).exclude(field=field).values("document")
        moved.exclude(document__in=taken).update(field=heir, name=heir.name, revision=0)
        moved.filter(origin=Origin.RULE).delete()
        field.lessons.filter(document__field_values__field=heir, document__template_class=new).update(
            field=heir
        )
        extract_again(heir)
        if old.merged_into_id:
            field.delete()


def _heir(field: Field, node: TemplateClass) -> Field:
    """The field of `node` that takes this one's rules and values, created if there is none.

    A namesake of another type or spelling would misread the values, so the new field is named "name_2".
    """
    present = {fold(other.name): other for other in Field.objects.filter(template_class=node)}
    name, number = field.name, 1
    while other := present.get(fold(name)):
        if other.type == field.type and len({other.convention, field.convention} - {""}) < 2:
            other.convention = other.convention or field.convention
            return other
        number += 1
        name = f"{field.name[: LONGEST_NAME - 4]}_{number}"
    return Field.objects.create(
        template_class=node, name=name, type=field.type, convention=field.convention, assumed=field.assumed
    )


def _reindex(claim: Claim) -> None:
    class_id, _colon, after = claim.subject.partition(":")
    documents = Document.with_binned.filter(template_class=int(class_id)).order_by("pk")
    with claim.completing():
        batch = list((documents.filter(pk__gt=after) if after else documents)[:BATCH])
        for document in batch:
            index_values(document)
        if len(batch) == BATCH:
            REINDEX.enqueue(f"{class_id}:{batch[-1].pk}")


REINDEX = JobKind("reindex_fields", _("Take a removed field out of search"), _reindex, priority=PRIORITY)
