"""A number as its cell's format shows it. Dates are always ISO, and decimals always follow a point."""

import datetime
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
_PRECISION = 15  # A spreadsheet keeps no more digits.


def show(value: object, mask: str | None) -> str:
    """Turn a cell's value into text. `mask` is None for a format that is not known."""
    match value:
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case int() | float() if not isinstance(value, bool):
            return _uncertain(value) if mask is None else _number(value, _section(value, mask))
    return str(value).replace("\x00", "")


def plain(value: float) -> str:
    return f"{Decimal(f'{value:.{_PRECISION}g}'):f}"


def checked(shown: str, value: float) -> str:
    """Pass `shown` if it has all of the value's digits, and the spreadsheet cannot have cut them."""
    digits = re.sub(r"\D", "", plain(value)).strip("0")
    whole = abs(value) < 10**_PRECISION and digits in re.sub(r"\D", "", shown)
    return shown if whole else _uncertain(value)


def _uncertain(value: float) -> str:
    return f"{UNCERTAIN} {plain(value)}"


@lru_cache(maxsize=256)
def _sections(mask: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(mask or GENERAL):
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
    digits = [place for place, token in enumerate(tokens) if token in _DIGITS]
    if letters == {"e"}:  # Scientific notation only saves room.
        return checked(plain(value), value)
    if letters - {"r"} or {"?", "/"} <= set(tokens):  # A fraction, or letters other than R$.
        return _uncertain(value)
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
    commas = [place for place in range(places[0], places[-1]) if tokens[place] == ","]
    for place in commas:
        parts[place] = "" if after or "#" in tokens else "."
    if commas and not after and "#" in tokens:
        # Typed in Brazil, the code 100.200 becomes a number with its thousands marked.
        span = slice(places[0], places[-1] + 1)
        parts[span] = [re.sub(r"(?<=\d)(?=(\d{3})+$)", ".", "".join(parts[span]))]


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # A currency, and its locale.
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
