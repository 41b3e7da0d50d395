"""Which templates lack fields, for all of them at once."""

from collections import defaultdict
from functools import cache

from django.db.models import Exists, OuterRef

from core.text import fold
from documents.fields.doctypes.models import TABLE, Holding, Member, Typing
from documents.fields.models import Field, Rule
from documents.fields.tables.models import Table, TableRule

Slot = tuple[str, bool]


def untaught_fields() -> dict[int, list[str]]:
    """For each template that has been taught something, its type's required fields and tables with no rule.

    One that is only proposed from a sibling has no rule. One that a person removed is not missed.
    """
    folded = cache(fold)
    settled: dict[int, set[Slot]] = defaultdict(set)
    fields = Field.objects.filter(Exists(Rule.objects.filter(field=OuterRef("pk"))))
    tables = Table.objects.filter(Exists(TableRule.objects.filter(table=OuterRef("pk"))))
    for parts, is_table in ((fields, False), (tables, True)):
        for template, name in parts.order_by().values_list("template_class", "name"):
            settled[template].add((folded(name), is_table))
    given_up = Holding.objects.filter(state=Holding.State.GIVEN_UP)
    for template, key, type in given_up.values_list("template_class", "key", "type"):
        settled.get(template, set()).add((key, type == TABLE))
    required: dict[int | None, dict[Slot, str]] = defaultdict(dict)
    members = Member.objects.filter(required=True, removed=False)
    for document_type, name, type in members.values_list("document_type", "name", "type"):
        required[document_type][folded(name), type == TABLE] = name
    types = dict(Typing.objects.values_list("template_class", "document_type"))
    return {
        template: [name for slot, name in required[types.get(template)].items() if slot not in slots]
        for template, slots in settled.items()
    }
