"""Which of their type's fields and tables templates have taught, and which they lack."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from core.text import fold
from documents.fields.doctypes.models import TABLE, DocumentType, Holding, Member, Typing
from documents.fields.doctypes.parts import identity, parts_of
from documents.fields.models import Field, Rule
from documents.fields.tables.models import Table, TableRule
from models_registry.models import TemplateClass

Slot = tuple[str, bool]


class Standing(NamedTuple):
    template: TemplateClass
    taught: list[Member]
    untaught: list[Member]  # It has them, with no rule of its own.
    lacking: list[Member]


def standings(document_type: DocumentType, templates: Sequence[TemplateClass]) -> list[Standing]:
    members = list(document_type.members.filter(removed=False))
    parts: dict[int, dict[tuple[str, bool], bool]] = {node.pk: {} for node in templates}
    for part, has_rules in parts_of(list(parts)).items():
        parts[part.template_class_id][identity(part).slot] = has_rules
    # Of namesakes, a template needs only one.
    members = list({member.identity.slot: member for member in members}.values())

    def those(node: TemplateClass, has_rules: bool | None) -> list[Member]:
        return [member for member in members if parts[node.pk].get(member.identity.slot) is has_rules]

    return [Standing(node, those(node, True), those(node, False), those(node, None)) for node in templates]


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
