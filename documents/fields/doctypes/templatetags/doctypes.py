"""Cards for the pages of `documents`, which may not import this app."""

from collections import Counter
from typing import Any

from django import template

from core.models import User
from documents.access import visible
from documents.fields.doctypes.models import Result
from documents.fields.doctypes.overview import standings
from documents.fields.doctypes.placing import Placing, type_name
from documents.models import Document
from models_registry.models import TemplateClass

register = template.Library()


@register.simple_tag
def document_checks(document: Document, viewer: User) -> dict[str, Any]:
    results = visible(viewer, Result.objects).filter(document=document).select_related("formula")
    others = [row for row in results if row.status != Result.Status.FAILED]
    counts = Counter(row.status for row in others)
    return {
        "failed": [row for row in results if row not in others],
        "others": others,
        "counts": [
            (status, label, counts[status]) for status, label in Result.Status.choices if counts[status]
        ],
    }


@register.simple_tag
def class_type(node: TemplateClass) -> dict[str, Any]:
    placing = Placing()
    current = placing.type_of(node)
    standing = standings(current, [node])[0] if current else None
    # A template that only groups others lacks nothing.
    groups = node.children.exists() and not (standing and (standing.taught or standing.untaught))
    return {
        "type": current,
        "choice": placing.choice_for(node),
        "types": placing.types.values(),
        "name": type_name(node.full_name),
        "groups": groups,
        "standing": None if groups else standing,
    }
