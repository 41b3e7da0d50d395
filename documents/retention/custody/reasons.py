"""Checking the reason that a person gives for an act."""

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import storable

LONGEST_REASON = 1000


def cleaned_reason(text: str, *, required: bool = True) -> str:
    reason = storable(text)
    if required and not reason:
        raise RefusedError("reason_needed", _("Give a reason."))
    if len(reason) > LONGEST_REASON:
        message = _("A reason has at most %(most)d characters.")
        raise RefusedError("long_reason", message % {"most": LONGEST_REASON})
    return reason
