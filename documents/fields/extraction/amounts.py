"""Spellings of numbers and money."""

import re

from core.text import aligned_key

# The patterns are for folded text.
CURRENCY = r"(?:(?<![a-z])(?:r|us)\$|[$€£¥₹]|(?<![a-z])(?:brl|usd|eur|gbp|chf|inr|rs\.)(?![a-z]))"
_DIGITS = r"(?:\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?![.,]?\d)|(?:(?<![\w.,])[.,])?\d+(?:[.,]\d+)*)"
# A dash with a space after it is a sign only where it opens the cell; elsewhere it is punctuation.
_SIGN = r"(?:(?<![\w-])[-+]|(?<![^\t])- )"
_PLAIN = rf"{_SIGN}?(?:{CURRENCY} ?(?:- ?)?)?{_DIGITS}(?:-(?!\S))?(?: ?%| ?{CURRENCY}(?! ?\d))?"
NUMBER = re.compile(_PLAIN, re.ASCII)
# Accountants put a negative amount in brackets, alone in its cell.
MONEY = re.compile(rf"(?<![^\t])(?:{CURRENCY} ?)?\({_PLAIN}\)(?![^\t])|{_PLAIN}", re.ASCII)

_MARKS = {"br": (".", ","), "en": (",", ".")}


def read_number(printed: str, pattern: re.Pattern[str] = NUMBER) -> dict[str, str]:
    """The decimal string under each convention that can read the text."""
    text = aligned_key(printed)
    if not pattern.fullmatch(text):
        return {}
    digits = re.sub(rf"{CURRENCY}|[-+()%]", "", text).strip()
    readings = {}
    for convention, (group, point) in _MARKS.items():
        grouped = rf"[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+"
        if convention == "en":
            grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # Lakhs and crores.
        if match := re.fullmatch(rf"({grouped}|\d*)(?:[{point}](\d+))?", digits):
            whole = re.sub(r"\D", "", match[1]).lstrip("0") or "0"
            number = f"{whole}.{match[2]}" if match[2] else whole
            negative = ("-" in text or "(" in text) and number.strip("0.")
            readings[convention] = f"-{number}" if negative else number
    return readings


def read_money(printed: str) -> dict[str, str]:
    return {} if "%" in printed else read_number(printed, MONEY)


def in_cents(number: str) -> str:
    """With two places, or "" if that would round the number."""
    whole, _, fraction = number.partition(".")
    return "" if fraction[2:].strip("0") else f"{whole}.{fraction[:2]:0<2}"
