"""Other ways to write a text's numbers and words. Pages and queries are both respelled, so that they meet.

Every function takes the result of `plain`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from core.taxpayers import is_taxpayer
from core.text import fold

SHORTEST_JOINED, LONGEST_JOINED = 5, 64
FEW_GROUPS = 5
LONG_CODES = (44, 47, 48)  # The digits of an NF-e key, of a bar code and of a boleto's line.
SHORTEST_UNPADDED = 2
SHORTEST_UNPADDED_TAXPAYER = 8  # Otherwise 00.000.000/0001-91 would find every 191.

# Folding would turn the accent of "D´Ávila" into a space.
MARKS = str.maketrans(
    dict.fromkeys("´`‘’ʼ′", "'") | dict.fromkeys("‐‑‒–—―−\xad\u200b\u2060", "-") | {"\r": "\n"}
)

_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w.-]+")
_COMPOUND = re.compile(r"(?<![^\W\d_])[^\W\d_]++(?:(?:' ?|- *\n\s*-?|-)[^\W\d_]++)+")
_WITHIN_A_WORD = re.compile(r"' ?|- *\n\s*-?")
_GROUP = re.compile(r"\d+(?:(?:[./:-]|,(?=\d{1,4}(?!\d)))\d+)*")
_JOINT = re.compile(r"\s*+[./_)-]?\s*")
_DAY = re.compile(r"(0?[1-9]|[12]\d|3[01])/(0?[1-9]|1[0-2])/((?:19|20)?\d\d)")
_FIGURE = re.compile(rf".*[,:].*|{_DAY.pattern}|[0-3]\d\.[01]\d\.(?:19|20)\d\d|(?:19|20)\d\d-[01]\d-[0-3]\d")
_DECIMAL = re.compile(r"\d+\.\d\d(?![\d./-])(?!\n\d\.\d{3}[./-])")  # Unless it begins a broken CPF or CNPJ.
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_THOUSANDS_MARK = re.compile(r"\.(?=\d{3}(?!\d))")
_PADDING = re.compile(r"(?<!\d)0+(?=\d)")
_TAXPAYER = re.compile(r"\d{2,3}\.?\d{3}\.?\d{3}(?:/?\d{4})?[./-]?\d\d")
_PIECE = r"[a-z\d][\s./-]{0,3}+"
_CNPJ = re.compile(rf"(?<![a-z\d])(?=((?:{_PIECE}){{12}}\d\s?\d)(?![a-z\d]))")
_CHASSIS = re.compile(r"(?<![a-z\d])(?=([1-9a-z](?:[\s.-]?[a-hj-npr-z\d]){12}(?:[\s.-]?\d){4})(?![a-z\d]))")


class Change(NamedTuple):
    """What may stand in place of a stretch of the text."""

    start: int
    end: int
    text: str


def plain(text: str) -> str:
    """Fold a text, unify its apostrophes and dashes, and reduce each e-mail address to "@"."""
    folded = fold(text.translate(MARKS))
    return _ADDRESS.sub("@", folded) if "@" in folded else folded


def changed(text: str, changes: Sequence[Change], start: int, end: int) -> str:
    """Return the stretch of the text from `start` to `end`, with the changes applied."""
    parts = []
    for change in changes:
        parts += [text[start : change.start], change.text]
        start = change.end
    return "".join(parts) + text[start:end]


def closed_words(text: str) -> list[list[Change]]:
    """Respell compound words in two ways: without apostrophes and line-end hyphens, then with no hyphen."""
    found = list(_COMPOUND.finditer(text))
    partly = [Change(*match.span(), _WITHIN_A_WORD.sub("", match[0])) for match in found]
    wholly = [Change(*match.span(), _bare(match[0])) for match in found]
    return [[change for change in partly if change.text != text[change.start : change.end]], wholly]


def unpadded_numbers(text: str, *, typed: bool = False) -> list[list[Change]]:
    """Respell numbers in two ways: without each part's leading zeros, and without marks or leading zeros."""
    parts, wholes = [], []
    for match in _GROUP.finditer(text):
        digits = _bare(match[0])
        if not (typed or "0" in digits) or _is_figure(match):
            continue
        merged = _THOUSANDS_MARK.sub("", match[0])
        short = _PADDING.sub("", merged)
        differs = short != (match[0] if typed else merged)
        taxpayer = _TAXPAYER.fullmatch(match[0]) and is_taxpayer(digits)
        if differs and len(_bare(short)) >= SHORTEST_UNPADDED and not taxpayer:
            parts.append(Change(*match.span(), short))
        wholes += [Change(*match.span(), whole) for whole in _unpadded(digits, typed=typed)]
    return [parts, wholes]


def other_days(text: str) -> list[list[Change]]:
    """Respell dates in two ways: 5/3/2026 and 05/03/2026."""
    days = [day for match in _GROUP.finditer(text) if (day := _DAY.fullmatch(text, *match.span()))]
    return [
        [Change(*day.span(), f"{int(day[1]):0{width}}/{int(day[2]):0{width}}/{day[3]}") for day in days]
        for width in (1, 2)
    ]


def joined_numbers(text: str, *, typed: bool = False) -> Iterator[Change]:
    """Respell in one piece each number that may have been printed in groups or over several lines.

    They overlap, since nothing says where one ends. Leading zeros go; a query asks with them too.
    """
    for run in _runs(text):
        digits = [_bare(group[0]) for group in run]
        for first, last in sorted(set(_candidates(text, run, digits))):
            spellings = [number := "".join(digits[first:last]), *_unpadded(number, typed=typed)]
            for spelling in spellings if typed or is_taxpayer(number) else spellings[-1:]:
                yield Change(run[first].start(), run[last - 1].end(), spelling)
    for pattern, fits in ((_CNPJ, is_taxpayer), (_CHASSIS, _is_chassis)):
        for match in pattern.finditer(text):
            code = _bare(match[1])
            if code != match[1] and not code.isdigit() and fits(code):
                yield Change(*match.span(1), code)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _unpadded(digits: str, *, typed: bool) -> list[str]:
    if (short := digits.lstrip("0")) == digits:
        return []
    shortest = SHORTEST_UNPADDED_TAXPAYER if typed and is_taxpayer(digits) else SHORTEST_UNPADDED
    return [short] if len(short) >= shortest else []


def _is_chassis(code: str) -> bool:
    """Whether a code looks like a chassis number. It has no check digit in Brazil, so its letters decide."""
    return len(re.findall(r"[a-z]+", code)) > 1 and not code[:3].isdigit()


def _is_figure(group: re.Match[str]) -> bool:
    """Whether the digits are an amount, a date or a time, which are never respelled or joined."""
    text, start = group.string, group.start()
    return (
        bool(_FIGURE.fullmatch(group[0]) or _DECIMAL.match(text, start))
        or "$" in text[max(0, start - 2) : start]
    )


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Groups of digits that only white space and at most one mark keep apart."""
    run: list[re.Match[str]] = []
    for group in _GROUP.finditer(text):
        if _is_figure(group):
            continue
        if run and not _goes_on(run[-1], group):
            yield run
            run = []
        run.append(group)
    if run:
        yield run


def _goes_on(before: re.Match[str], after: re.Match[str]) -> bool:
    joint = _JOINT.fullmatch(before.string, before.end(), after.start())
    if joint is None:
        return False
    return not (joint[0].isspace() and _THOUSANDS.fullmatch(before[0]) and _THOUSANDS.fullmatch(after[0]))


def _candidates(text: str, run: Sequence[re.Match[str]], digits: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Slices of a run that may be one number. A table of integers gives about one a line."""
    if len(run) < 2:
        return
    before = [0, *accumulate(map(len, digits))]
    joints = (text[one.end() : other.start()] for one, other in pairwise(run))
    # A mark at a line's end says that the number goes on.
    edges = [0, *(at for at, joint in enumerate(joints, 1) if "\n" in joint and joint.isspace()), len(run)]
    likely = {(0, len(run)), *pairwise(edges)}
    for start, end in {*likely, *zip(edges, edges[2:], strict=False), *zip(edges, edges[3:], strict=False)}:
        # A number may have neighbours that are numbers too.
        for left, right in ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)):
            first, last = start + left, end - right
            if last - first < 2:
                continue
            if before[last] - before[first] in LONG_CODES:
                yield first, last
                if not (left or right):
                    break
            elif (start, end) in likely and _may_be_one(digits[first:last]):
                yield from [(first, last)] if end - start <= FEW_GROUPS or not (left or right) else ()
    ends = {count: at for at, count in enumerate(before)}
    for first in range(len(run)):
        for size in (11, 14):
            last = ends.get(before[first] + size, first)
            if last - first > 1 and is_taxpayer("".join(digits[first:last])):
                yield first, last


def _may_be_one(groups: Sequence[str]) -> bool:
    """Whether groups of digits may be one number. Short ones around a lone digit are a table's cells."""
    sizes = list(map(len, groups))
    cells = 1 < max(sizes) < 4 and 1 in sizes[1:-1]
    return SHORTEST_JOINED <= sum(sizes) <= LONGEST_JOINED and not cells
