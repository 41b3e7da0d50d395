"""A number as its cell's format shows it. Dates are always ISO, and decimals always follow a point."""

import datetime
import operator
import re
from decimal import Decimal
from functools import lru_cache

UNCERTAIN = "#NUMBER!"
"""Stands before a number whose format rounds it, hides it or is not understood."""

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "<>": operator.ne}
_COMPARE |= {">": operator.gt, ">=": operator.ge}
_DIGITS = ("0", "#", "?")
_PRECISION = 15  # A spreadsheet keeps no more digits.


def show(value: object, mask: str, from_1904: bool = False) -> str:
    """Turn a cell's value into text."""
    match value:
        case None:
            return ""
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case int() | float() if not isinstance(value, bool):
            return _number(value, _section(value, mask), from_1904)
    return str(value)


def plain(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{Decimal(f'{value:.{_PRECISION}g}'):f}"


def checked(shown: str, value: float) -> str:
    """Pass `shown` if it has all of the value's digits, and the spreadsheet did not cut them."""
    digits = re.sub(r"\D", "", plain(value)).strip("0")
    cut = abs(value) >= 10**_PRECISION and len(digits) <= _PRECISION
    return shown if digits in re.sub(r"\D", "", shown) and not cut else f"{UNCERTAIN} {plain(value)}"


@lru_cache(maxsize=256)
def _sections(mask: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(mask or "General"):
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


def _number(value: float, tokens: list[str], from_1904: bool) -> str:
    letters = {token.lower() for token in tokens if token.isalpha()}
    digits = [place for place, token in enumerate(tokens) if token in _DIGITS]
    if letters & set("dmyhs") and not (digits and "." not in tokens[: digits[0]]):
        return _date(value, from_1904)
    if letters == {"e"}:  # Scientific notation only saves room.
        return checked(plain(value), value)
    if letters - {"r"} or {"?", "/"} <= set(tokens):  # A fraction, or letters other than R$.
        return f"{UNCERTAIN} {plain(value)}"
    number = Decimal(plain(abs(value))) * 100 ** tokens.count("%")
    parts = [plain(abs(value)) if token == "@" else _literal(token) for token in tokens]
    if digits:
        _place_digits(number, tokens, digits, parts)
    shown = "".join(parts).strip()
    return checked(f"-{shown}" if value < 0 and not shown.startswith(("-", "(")) else shown, value)


def _place_digits(number: Decimal, tokens: list[str], places: list[int], parts: list[str]) -> None:
    # In 000.000-00 the point is part of a code, and not a decimal one.
    shape = "".join("0" if token in _DIGITS else token if token == "." else "x" for token in tokens)
    point = shape.index(".") if re.fullmatch(r"[0x]*\.0*x*", shape) else len(tokens)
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
    for place in range(places[0], places[-1]):
        if tokens[place] == ",":  # Between zeros it is part of a code; otherwise it only groups thousands.
            parts[place] = "" if "#" in tokens or after else "."


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # A currency, and its locale.
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")


def _date(serial: float, from_1904: bool) -> str:
    start = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
    if not 0 <= serial < 2_900_000:
        return f"{UNCERTAIN} {plain(serial)}"
    moment = start + datetime.timedelta(seconds=round(serial * 86_400))
    return str(moment.time()) if serial < 1 else show(moment, "")
