"""A template tag that warns of what a change to the tree of templates does to their approved rules."""

from collections.abc import Sequence

from django import template

from documents.retention.models import ClassRule
from documents.taxonomy.editing import Fate, lineage

register = template.Library()


@register.simple_tag
def approval_changes(fates: Sequence[Fate]) -> list[dict[str, object]]:
    """The classes whose documents would come under another approval, or under none."""
    approvals = {a.template_class_id: a for a in ClassRule.objects.filter(rule__edition__retired=False)}
    changes: list[dict[str, object]] = []
    for node, holders in fates:
        before, after = (
            next((approvals[holder.pk] for holder in line if holder.pk in approvals), None)
            for line in (lineage(node), holders)
        )
        if before != after:
            changes.append({"node": node, "before": before, "after": after})
    return changes
