"""A template filter for the wording of the disposal papers."""

import re

from django import template

register = template.Library()

_SECOND_STOP = re.compile(r"(?:(?<=[^.]\.)|(?<=\.\.\.)|(?<=[!?…]))\.(?=\s|<|$)")


@register.filter(is_safe=True)
def single_stops(text: str) -> str:
    """Drop a sentence's full stop where its last word brings one, as "Ltda." does. An ellipsis stays."""
    return _SECOND_STOP.sub("", text)
