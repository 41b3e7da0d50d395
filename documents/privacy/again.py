"""Redact a text that has masks in it already, and no original."""

from core.redacted import DIGIT_MASK, NAME_MASK, RedactedText
from documents.privacy.masking import redact_text

STAND_IN = "Sebastiana"


def redact_again(text: str) -> RedactedText:
    """Mask what an earlier redaction left, such as the rest of a name beside its mask.

    Names are found by the names and numbers around them, so each mask is read as one of those.
    """
    filled = text.replace(DIGIT_MASK, "0").replace(NAME_MASK, STAND_IN)
    return RedactedText(redact_text(filled, added=[STAND_IN]).replace(STAND_IN, NAME_MASK))
