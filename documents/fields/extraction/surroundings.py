"""Account for what stands beside a value, such as a sign, "3x" or a second number.

It is part of the value, or the teaching document had it too, or else a person is asked.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from documents.fields.extraction.amounts import CURRENCY, MARK, TIMES
from documents.fields.extraction.dates import LEAD_IN
from documents.fields.extraction.layout import Span
from documents.fields.extraction.values import readings, scan

# In ems.
_SPACE, _WIDE_SPACE, _NEAR, _FAR = 0.65, 1.1, 2.2, 8

_END = r"(?![^\t])"
_BEFORE = {
    "times": rf"(?<![\d.,]){TIMES}$",
    "minus": rf"(?:\(-\)|(?<![^\t :])-(?=[\t ]?{CURRENCY})|(?<=[$][\t ])-)[\t ]?(?:{CURRENCY}[\t ]?)?$",
    "dash before": r"(?<![^\t :])-[\t ]$",
    "range": rf"\d ?(?:[-/+]|a|ate|ou|e|to|or) (?:{CURRENCY} ?)?$",
    "number before": r"\d[.,]? $",
    "piece before": rf"(?:{CURRENCY} ?\d{{1,3}}|\d[.,])\t$",
    "word before": r"[a-z]\.? $|[<>~±≈] ?$",
}
_AFTER = {
    "times": r" ?(?:[x×](?![a-z])|vezes|parcelas|prestacoes)",
    "mark": rf"[\t ]?(?:{MARK}|\(-\))(?=\t| \d|$)",
    "dash after": rf"[\t ]-{_END}",
    "range": rf" ?(?:[-/+=]|a|ate|ou|e|to|or) ?(?:{CURRENCY} ?)?\d",
    "number after": r" ?[.,'’]? ?\d",
    "piece after": r"\t[.,]?\d",
    # A currency, the amount in words and the next label change nothing.
    "word after": r" (?!(?:de )?reais|real\b|euros?\b|dol|[^\t\d:]{1,40}:)(?:\+ ?)?[a-z]",
}
_INSTALMENT = re.compile(r"parcela\b|prestacao|mensal|instal")


class Neighbour(NamedTuple):
    """Something beside a value that could change its meaning."""

    kind: str
    span: Span
    gap: float  # In ems.


class Expected(NamedTuple):
    """What a rule knows of its value's place."""

    label: Span
    left: float
    right: float
    beside: Collection[str] | None  # As `kinds_beside` gave on the teaching document; None in older rules.


def kinds_beside(value: Span, type: str) -> list[str]:
    """The kinds of thing beside a taught value, which the person left out of it. Their text is not kept."""
    if type == "text":
        return _code_kind(value.text)
    cents = type == "money" and re.search(r"[.,]\d\d(?![\d.,])", value.text)
    return sorted({one.kind for one in _neighbours(value, type)} | ({"cents"} if cents else set()))


def may_be_misread(text: Span, beside: Collection[str] | None) -> bool:
    """Whether OCR may have taken a code's first letter for a digit, or a wide space for the cell's end."""
    following = next((cell for cell in text.line.cells if cell.start == text.end + 1), None)
    cut = following and following.left - text.right < _WIDE_SPACE * text.size and ":" not in following.text
    return bool(cut or (beside and _code_kind(text.text) not in ([], list(beside))))


def _code_kind(text: str) -> list[str]:
    is_code = " " not in text and any(map(str.isdigit, text))
    return ["letter first" if text[0].isalpha() else "digit first"] if is_code else []


def fuller(value: Span, type: str) -> list[Span]:
    """The value with each neighbour that can be read as a part of it, as a person may have typed it."""
    spans = [_joined(value, one, type) for one in _neighbours(value, type)]
    return [span for span in spans if readings(type, span.text)]


def account_for(value: Span, type: str, expected: Expected) -> tuple[Span, bool]:
    """The value with what belongs to it, and whether all else around it is explained."""
    known = expected.beside or ()
    new = [one for one in _neighbours(value, type) if one.kind not in known]
    new = [one for one in new if not one.span.meets(expected.label)]
    for one in new:
        joined = _joined(value, one, type)
        if _belongs(one, value, expected) and readings(type, joined.text):
            if one.kind == "times" and _INSTALMENT.search(_cell_of(expected.label)):
                return _last_amount(joined), account_for(joined, type, expected)[1]
            return account_for(joined, type, expected)
    lost_comma = value.recognised and "cents" in known and "cents" not in kinds_beside(value, type)
    return value, not lost_comma and not any(_troubles(one, value, expected) for one in new)


def _neighbours(value: Span, type: str) -> Iterator[Neighbour]:
    line = value.line
    before, after = line.folded[: value.start], line.folded[value.end :]
    if type == "date":
        for other in scan(line, type):
            between = line.folded[min(value.end, other.end) : max(value.start, other.start)]
            if not other.meets(value) and "\t" not in between and ":" not in between:
                yield Neighbour("date", other, 0)
    if type not in ("money", "number"):
        return
    opening = re.search(rf"\([\t ]?(?:{CURRENCY}[\t ]?)?$", before)
    if opening and (closing := re.match(r"[\t ]?\)", after)):
        yield Neighbour("brackets", Span(line, opening.start(), value.end + closing.end()), 0)
    for kind, pattern in _BEFORE.items():
        if (match := re.search(pattern, before[-60:])) and (type == "money" or kind != "times"):
            start = len(before) - len(match[0])
            span = Span(line, start, start + len(match[0].rstrip()))
            yield Neighbour(kind, span, (value.left - span.right) / value.size)
            break
    for kind, pattern in _AFTER.items():
        if (match := re.match(pattern, after)) and (type == "money" or kind != "times"):
            end = value.end + match.end()
            span = Span(line, end - len(match[0].lstrip()), end)
            if (gap := (span.left - value.right) / value.size) < _FAR:
                yield Neighbour(kind, span, gap)
            break


def _belongs(one: Neighbour, value: Span, expected: Expected) -> bool:
    """Whether a neighbour is part of the value."""
    in_cell = "\t" not in value.line.text[min(one.span.start, value.start) : max(one.span.end, value.end)]
    in_box = one.span.overlaps(expected.left - value.size / 2, expected.right + value.size / 2)
    after_label = (
        one.span.line is expected.label.line
        and not value.line.text[expected.label.end : one.span.start].strip()
    )
    known = expected.beside is not None
    match one.kind:
        case "minus" | "times":
            return True
        case "dash before":
            return (in_box and not in_cell) or (after_label and in_cell and expected.label.text.endswith(":"))
        case "dash after":
            return in_cell or (in_box and one.gap < _NEAR)
        case "mark":
            return known and (in_cell or in_box or one.gap < _NEAR)
        case "brackets":
            unit = re.fullmatch(rf" ?{CURRENCY} ?", value.line.folded[expected.label.end : one.span.start])
            return (known and bool(after_label or unit)) or not one.span.before
        case "number before" | "number after":
            return one.gap < _SPACE and _is_broken(one, value)
    return False


def _is_broken(one: Neighbour, value: Span) -> bool:
    """Whether two numbers are the pieces of one: only the first can have its currency, or lack its cents."""
    first = value.text if one.kind == "number after" else value.before.rstrip()
    return not re.search(r"[.,]\d\d$", first)


def _troubles(one: Neighbour, value: Span, expected: Expected) -> bool:
    """Whether a neighbour that is no part of the value is a reason to ask.

    A rule of version 1 does not know what was beside its example, so only the plainest signs count.
    """
    known = expected.beside is not None
    in_box = one.span.overlaps(expected.left, expected.right)
    has_cents = bool(re.search(r"[.,]\d\d\D*$", value.text))
    match one.kind:
        case "times" | "minus":
            return True
        case "dash before" | "dash after":
            return known and one.gap < _NEAR
        case "mark":
            return one.gap < (_FAR if known else _SPACE)
        case "number after":
            return one.gap < _SPACE and (in_box or known) and not has_cents
        case "number before":
            return (
                one.gap < _SPACE
                and known
                and _is_broken(one, value)
                and not re.match(CURRENCY, value.text.lower())
            )
        case "piece before":
            return known and one.gap < _NEAR and not re.match(CURRENCY, value.text.lower())
        case "piece after":
            return one.gap < _NEAR and not has_cents and "cents" in (expected.beside or ())
        case "word before":
            return known and in_box and one.gap < _SPACE
        case "word after":
            return known and one.gap < _SPACE
    return known


def _joined(value: Span, one: Neighbour, type: str) -> Span:
    start, end = min(value.start, one.span.start), max(value.end, one.span.end)
    others = scan(value.line, type)
    if one.kind == "times" and one.span.start >= value.end:
        counted = re.compile(TIMES).match(value.line.folded, value.start)
        end = next((other.end for other in others if counted and other.start == counted.end()), end)
    elif one.kind.startswith("number"):
        pieces = [other for other in others if other.meets(one.span)]
        start, end = min([start, *(p.start for p in pieces)]), max([end, *(p.end for p in pieces)])
    return Span(value.line, start, end)


def _last_amount(span: Span) -> Span:
    return [value for value in scan(span.line, "money") if value.meets(span)][-1]


def _cell_of(span: Span) -> str:
    return span.before + span.line.folded[span.start : span.end] + span.after.partition(":")[0]


def with_lead_in(value: Span, type: str) -> Span:
    """A date with the words that open its cell, where those are such as "24h de"."""
    opens = type == "date" and LEAD_IN.fullmatch(value.before)
    return value._replace(start=value.start - len(value.before)) if opens else value
