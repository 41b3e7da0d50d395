"""A number as its cell's format shows it. Dates are always ISO, and decimals always follow a point."""

import datetime
import math
import operator
import re
from decimal import Decimal
from functools import lru_cache

GENERAL = "General"
UNCERTAIN = "#NUMBER!"
"""Stands before a number whose format rounds it, hides it or is not understood."""

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "<>": operator.ne}
_COMPARE |= {">": operator.gt, ">=": operator.ge}
_DIGITS = ("0", "#", "?")
# A number's digits (0), marks and other text (x): a code, or an amount with its thousands marked.
_SHAPE = re.compile(r"(?:[0x]*|x*0+(?:,0+)+)(?:\.0*x*)?|x*0+(?:,0+)+x+")
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_LONGEST = 255  # As in Excel.
_PRECISION = 15  # A spreadsheet keeps no more digits.


def show(value: object, mask: str | None) -> str:
    """Turn a cell's value into text. `mask` is None for a format that is not known."""
    match value:
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case int() | float() if not isinstance(value, bool):
            known = mask is not None and len(mask) <= _LONGEST and math.isfinite(value)
            return _number(value, _section(value, mask or GENERAL)) if known else _uncertain(value)
    return str(value).replace("\x00", "")


def plain(value: float) -> str:
    return f"{Decimal(f'{value:.{_PRECISION}g}'):f}"


def checked(shown: str, value: float) -> str:
    """Return `shown` if it has all of the value's digits, and otherwise mark the value as UNCERTAIN.

    A number with more digits than a spreadsheet keeps is always uncertain. A 1 shown as a word is a yes.
    """
    digits = re.sub(r"\D", "", plain(value)).strip("0")
    whole = abs(value) < 10**_PRECISION and digits in re.sub(r"\D", "", shown)
    return shown if whole or (value == 1 and shown.isalpha()) else _uncertain(value)


def _uncertain(value: float) -> str:
    return f"{UNCERTAIN} {plain(value)}"


@lru_cache(maxsize=256)
def _sections(mask: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(mask):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append("@" if token.lower() == "general" else token)
    return sections[:3]  # A fourth is for text.


def _section(value: float, mask: str) -> list[str]:
    *special, last = sections = _sections(mask)
    for tokens, usual in zip(special, (">" if len(sections) == 3 else ">=", "<"), strict=False):
        sign, bound = next((found.groups() for found in map(_CONDITION.match, tokens) if found), (usual, 0))
        if _COMPARE[sign](value, float(bound)):
            return tokens
    return last


def _number(value: float, tokens: list[str]) -> str:
    letters = {token.lower() for token in tokens if token.isalpha()}
    if letters == {"e"}:  # Scientific notation only saves room.
        return checked(plain(value), value)
    shape = "".join("0" if token in _DIGITS else token if token in (".", ",") else "x" for token in tokens)
    if letters - {"r"} or {"?", "/"} <= set(tokens) or not _SHAPE.fullmatch(shape):  # The letter is in R$.
        return _uncertain(value)
    parts = [plain(abs(value)) if token == "@" else _literal(token) for token in tokens]
    if "0" in shape:
        _place_digits(Decimal(plain(abs(value))) * 100 ** tokens.count("%"), tokens, shape, parts)
    shown = "".join(parts).strip()
    return checked(f"-{shown}" if value < 0 and not shown.startswith(("-", "(")) else shown, value)


def _place_digits(number: Decimal, tokens: list[str], shape: str, parts: list[str]) -> None:
    point = f"{shape}.".index(".")
    places = [place for place, kind in enumerate(shape) if kind == "0"]
    before, after = [p for p in places if p < point], [p for p in places if p > point]
    whole, _point, fraction = f"{number:.{len(after)}f}".partition(".")
    whole, fraction = whole.lstrip("0"), fraction.rstrip("0")
    for count, place in enumerate(reversed(before), 1):
        parts[place] = whole[-count:][:1] if count <= len(whole) else tokens[place].strip("#?")
    for count, place in enumerate(after):
        parts[place] = fraction[count : count + 1] or tokens[place].strip("#?")
    first = before[0] if before else point
    parts[first] = whole[: max(0, len(whole) - len(before))] + parts[first]
    if point < len(tokens) and not any(parts[place] for place in after):
        parts[point] = parts[point].removesuffix(".")
    if "," in shape:  # Typed in Brazil, the code 100.200 becomes a number with its thousands marked.
        digits = "".join(parts[place] for place in before)
        parts[first : before[-1] + 1] = [digits if after else _THOUSANDS.sub(".", digits)]


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # A currency, and its locale.
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
