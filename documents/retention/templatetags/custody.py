"""Retention's part of pages that may not import this app."""

from django import template

from documents.retention.custody.holds import holds_on, standing_holds
from documents.retention.custody.listing import custody_of
from documents.retention.custody.terms import FILING
from documents.retention.disposal.epitaphs import epitaph
from documents.retention.models import Record, Rule
from documents.retention.schedule.periods import END_OF_VALIDITY

register = template.Library()
register.filter(custody_of)
register.filter(holds_on)
register.filter(epitaph)
register.simple_tag(standing_holds)


@register.simple_tag
def event_names() -> list[str]:
    """The events that the rules in use name."""
    used = Rule.objects.filter(pk__in=Record.objects.values("rule"))
    named = {name for pair in used.values_list("current_event", "intermediate_event") for name in pair}
    return sorted((named | {FILING, END_OF_VALIDITY}) - {""})
