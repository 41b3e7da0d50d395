"""Removing tables and rules, and carrying them through merges and divisions."""

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from core.access import require_every_unit
from core.audit import Action
from core.models import User
from core.text import fold
from documents.access import seen_by
from documents.fields.editing import REINDEX
from documents.fields.models import LONGEST_NAME, Origin
from documents.fields.tables.jobs import extract_again
from documents.fields.tables.models import Grid, Table, TableRule
from models_registry.models import TemplateClass

TABLE_REMOVED = Action("table_removed", _("Removed a table"))
RULE_REMOVED = Action("table_rule_removed", _("Removed a table's rule"))


@transaction.atomic
def remove_table(table: Table, *, by: User) -> None:
    """Remove a table from one template, with its rules and all its rows there."""
    if by.is_confined and table.grids.exclude(origin=Origin.RULE).exclude(seen_by(by, "document")).exists():
        require_every_unit(by)  # What people typed in other units could not be extracted again.
    TABLE_REMOVED.record(by, table.template_class_id, table=table.pk, template=table.template_class.path)
    table.grids.only("pk").delete()
    REINDEX.enqueue(f"{table.template_class_id}:")
    table.delete()


@transaction.atomic
def remove_rule(rule: TableRule, *, by: User) -> None:
    table = Table.objects.select_for_update().get(pk=rule.table_id)
    RULE_REMOVED.record(by, table.template_class_id, table=table.pk, rule=rule.pk)
    rule.delete()
    extract_again(table)


def follow_class(old: TemplateClass, new: TemplateClass) -> None:
    """Carry tables, rules and rows from `old` to `new`, after a merge or a division moved documents."""
    for table in Table.objects.filter(template_class=old):
        heir = _heir(table, new)
        known = [rule.content for rule in heir.rules.all()]
        for rule in table.rules.all():
            if rule.content not in known:
                heir.rules.create(content=rule.content, source_id=rule.source_id, created_at=rule.created_at)
        moved = table.grids.filter(document__template_class=new)
        taken = Grid.objects.filter(name=heir.name).exclude(table=table).values("document")
        moved.exclude(document__in=taken).update(
            table=heir, name=heir.name, revision=0, version=F("version") + 1
        )
        moved.filter(origin=Origin.RULE).only("pk").delete()
        extract_again(heir)
        if old.merged_into_id:
            table.delete()


def _heir(table: Table, node: TemplateClass) -> Table:
    """The table of `node` that takes this one's rules and rows, created if there is none.

    A namesake with other columns or another spelling would misread the rows, so the new one is "name_2".
    """
    present = {fold(other.name): other for other in Table.objects.filter(template_class=node)}
    name, number = table.name, 1
    while other := present.get(fold(name)):
        same = len(other.columns) == len(table.columns) and all(one in other.columns for one in table.columns)
        if same and len({other.convention, table.convention} - {""}) < 2:
            other.convention = other.convention or table.convention
            return other
        number += 1
        name = f"{table.name[: LONGEST_NAME - 4]}_{number}"
    return Table.objects.create(
        template_class=node,
        name=name,
        columns=table.columns,
        convention=table.convention,
        assumed=table.assumed,
    )
