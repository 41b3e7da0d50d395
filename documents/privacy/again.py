"""Redact a text that has masks in it already, and no original."""

import re

from core.redacted import DIGIT_MASK, NAME_MASK, RedactedText
from documents.privacy.masking import redact_text

STAND_IN = "Sebastiana"
# One between two letters is more likely an underscore, as in "maria_souza".
_DIGIT = re.compile(rf"(?<![^\W\d_]){DIGIT_MASK}|{DIGIT_MASK}(?![^\W\d_])")
_REACH = 3  # A space and two letters.


def redact_again(text: str) -> RedactedText:
    """Mask what an earlier redaction left, such as the rest of a name beside its mask.

    Names are found by the names and numbers around them, so each mask is read as one of those.
    """
    filled = re.sub(NAME_MASK, _stand_in, _DIGIT.sub("0", text))
    # One that touches a word is no term of its own, and is put back here.
    return RedactedText(re.sub(STAND_IN, NAME_MASK, redact_text(filled, added=[STAND_IN]), flags=re.I))


def _stand_in(mask: re.Match[str]) -> str:
    """In capitals beside a word in capitals, since a name's words share their case."""
    text, at = mask.string, mask.start()
    sides = text[max(at - _REACH, 0) : at][::-1], text[at + 1 : at + 1 + _REACH]
    capitals = any(side[:1] == " " and side[1:].isalpha() and side.isupper() for side in sides)
    return STAND_IN.upper() if capitals else STAND_IN
