"""The tree that a schedule's codes imply."""

import re
from collections.abc import Container, Iterator

_DECIMAL = re.compile(r"[0-9]{3}(?:\.[0-9]+)?(?:\.?[a-z])?", re.IGNORECASE)


def parent_code(code: str, codes: Container[str]) -> str:
    """The nearest of `codes` above this one, or nothing."""
    return next((above for above in _codes_above(code) if above != code and above in codes), "")


def code_order(code: str) -> list[tuple[int, str]]:
    """A key that sorts codes.

    Decimal codes sort as text (025.11 before 025.2), and others by their numbers (1.2 before 1.11).
    """
    if _DECIMAL.fullmatch(code):
        return [(int(code[:3]), code[3:])]
    return [(int(number or 0), rest) for number, rest in re.findall(r"([0-9]*)([^0-9]*)", code)]


def _codes_above(code: str) -> Iterator[str]:
    if _DECIMAL.fullmatch(code):
        # Every digit is a level: 025.11 is under 025.1, 025, 020 and 000.
        yield from (code[:end] for end in range(len(code) - 1, 2, -1))
        yield from (f"{code[:2]}0", f"{code[0]}00")
        return
    for mark in reversed(list(re.finditer(r"[./-]", code))):
        head, tail = code[: mark.start()], code[mark.start() :]
        yield head
        yield head + re.sub("[0-9]", "0", tail)
