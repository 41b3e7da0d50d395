"""Where templates stand with their type's fields and tables."""

from collections.abc import Sequence
from typing import NamedTuple

from documents.fields.doctypes.models import DocumentType, Member
from documents.fields.doctypes.parts import identity, parts_of
from models_registry.models import TemplateClass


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
