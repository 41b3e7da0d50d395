"""CPF and CNPJ numbers."""

import re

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
    body, weights = number[:-2], 10 if len(number) == 11 else 8
    for _ in range(2):
        total = sum((ord(char) - 48) * (2 + at % weights) for at, char in enumerate(reversed(body)))
        body += str(total * 10 % 11 % 10)
    return {"br": number, "en": number} if body == number and len(set(number)) > 1 else {}
