"""The check digits of a CPF and of a CNPJ."""

import re

_SHAPE = re.compile(r"[0-9]{11}|[0-9A-Za-z]{12}[0-9]{2}")


def is_taxpayer(number: str) -> bool:
    """Whether a number without punctuation is a valid CPF or CNPJ. A CNPJ may hold letters."""
    if not _SHAPE.fullmatch(number):
        return False
    body, weights = number[:-2].upper(), 10 if len(number) == 11 else 8
    for _ in range(2):
        total = sum((ord(char) - 48) * (2 + at % weights) for at, char in enumerate(reversed(body)))
        body += str(total * 10 % 11 % 10)
    return body == number.upper() and len(set(number)) > 1
