"""CPF and CNPJ numbers."""

import re

from core.taxpayers import is_taxpayer
from core.text import aligned_key

# For folded text. A CNPJ's first twelve characters may be letters.
TAXPAYER = re.compile(
    r"(?<![\da-z])[\da-z]{2}\.?[\da-z]{3}\.?[\da-z]{3}(?: ?/ ?)?[\da-z]{4}(?: ?- ?)?\d\d(?![\da-z])"
    r"|(?<!\d)\d\d[. ]?\d{3}[. ]?\d{3}[/ ]?\d{4}[- ]?\d\d(?!\d)"
    r"|(?<!\d)\d{3}[. ]?\d{3}[. ]?\d{3}(?: ?[-/.] ?| )?\d\d(?!\d)",
    re.ASCII,
)


def read_taxpayer(printed: str) -> dict[str, str]:
    """The number without punctuation, under both conventions, if its check digits hold."""
    text = aligned_key(printed)
    if not TAXPAYER.fullmatch(text):
        return {}
    number = re.sub(r"\W", "", text).upper()
    return {"br": number, "en": number} if is_taxpayer(number) else {}
