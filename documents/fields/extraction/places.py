"""Find a person's example on the document that teaches it, and the spelling that the document proves."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from core.text import aligned_key
from documents.fields.extraction.amounts import CURRENCY, in_cents
from documents.fields.extraction.layout import Box, Layout, Line, Page, Span, enclose
from documents.fields.extraction.surroundings import fuller
from documents.fields.extraction.values import convention_of, readings, scan


class Place(NamedTuple):
    page: int
    box: Box
    printed: str


def locate(pages: Mapping[int, Page], printed: str, type: str) -> list[Place]:
    """Where a typed value occurs. Looser spellings count only if it is nowhere as typed."""
    wanted = aligned_key(" ".join(printed.split()))
    if not wanted:
        return []
    layout = Layout(pages)
    search = _text_matches(layout, wanted) if type == "text" else _value_matches(layout, wanted, type)
    return [_place(spans) for spans in next(filter(None, search), [])]


def select(pages: Mapping[int, Page], page: int, box: Sequence[float]) -> Place | None:
    """The words whose centres are in a selection or, failing that, the word under the selection's centre."""
    if page not in pages:
        return None
    (left, right), (top, bottom) = sorted((box[0], box[2])), sorted((box[1], box[3]))
    if not (lines := Layout({page: pages[page]}).lines):
        return None
    left, top, right, bottom = lines[0].turn.levelled((left, top, right, bottom))
    x, y = (left + right) / 2, (top + bottom) / 2
    words = [word for line in lines for word in _words(line)]
    chosen = [w for w in words if left <= (w.left + w.right) / 2 <= right and top <= w.middle <= bottom]
    chosen = chosen or [w for w in words if w.left <= x <= w.right and w.box[1] <= y <= w.box[3]][:1]
    rows = ([word for word in chosen if word.line is line] for line in lines)
    return _place([Span(row[0].line, row[0].start, row[-1].end) for row in rows if row]) if chosen else None


def infer_convention(type: str, pages: Mapping[int, Page]) -> str:
    """The convention that the document's dates or numbers prove, or "" if they do not or disagree."""
    if type not in ("date", "money", "number"):
        return ""
    layout = Layout(pages)
    votes = _votes(layout, type)
    if not votes["br"] and not votes["en"]:
        # A decimal comma goes with day first, and month first with a decimal point.
        # The converses fail in Britain.
        other, proved = ("money", "br") if type == "date" else ("date", "en")
        return proved if _winner(_votes(layout, other)) == proved else ""
    return _winner(votes)


def _votes(layout: Layout, type: str) -> Counter[str]:
    votes: Counter[str] = Counter()
    for line in layout.lines:
        for span in scan(line, type):
            # Clause 4.1 and pieces of codes say nothing of how amounts are written.
            amount = re.search(rf"[.,]\d\d(?![\d.,])|{CURRENCY}|[.,]\d{{3}}[.,]", aligned_key(span.text))
            in_code = re.search(r"\w[-/.]?$", span.before) or re.match(r"[-/.]\w", span.after)
            if (type == "date" or amount) and not in_code:
                votes[convention_of(type, span.text)] += 1
    return votes


def _winner(votes: Counter[str]) -> str:
    return "br" if votes["br"] > 4 * votes["en"] else "en" if votes["en"] > 4 * votes["br"] else ""


def spans_at(layout: Layout, place: Place, type: str) -> list[Span]:
    """The value's characters, a span for each line. A label caught in the selection is left out."""
    spans = []
    for line in layout.on_page(place.page):
        left, top, right, bottom = line.turn.levelled(place.box)
        inside = [
            at
            for at, word in enumerate(line.words)
            if top <= (word.top + word.bottom) / 2 <= bottom
            and left <= line.across(at, 0.5) <= right
            and not line.text[at].isspace()
        ]
        if inside and (span := Span(line, inside[0], inside[-1] + 1)).text in place.printed:
            spans.append(span)
    if type == "text":
        return spans
    values = [value for span in spans for value in scan(span.line, type) if value.meets(span)]
    # A sign or a mark is part of the value only if the person gave it.
    given = (more for value in values for more in fuller(value, type) if more.text in place.printed)
    return list(islice(given, 1)) or values[:1]


def _place(spans: Sequence[Span]) -> Place:
    return Place(spans[0].line.page, enclose(spans), " ".join(span.text for span in spans))


def _words(line: Line) -> list[Span]:
    """A line's words. A label that is joined to its value by a colon is a word of its own."""
    return [Span(line, *match.span()) for match in re.finditer(r"[^\s\d:]+:|\S+", line.text)]


def _value_matches(layout: Layout, wanted: str, type: str) -> Iterator[list[list[Span]]]:
    """The places of a date, an amount or a code: one list for each way of matching, strictest first."""

    def bare(text: str) -> str:
        return re.sub(rf"{CURRENCY}|[\s%]", "", aligned_key(text))

    def meanings(text: str) -> set[str]:
        values = readings(type, text).values()
        return {in_cents(value) or value for value in values} if type in ("money", "number") else {*values}

    spans = [span for line in layout.lines for span in scan(line, type)]
    same = [span for span in spans if bare(span.text) == bare(wanted)]
    yield [[s] for s in same if not (re.search(r"\d[-/:]$", s.before) or re.match(r"[-/:]\d", s.after))]
    yield [[span] for span in same]
    typed = meanings(wanted)
    yield [[span] for span in spans if typed & meanings(span.text)]
    yield [[more] for span in spans for more in fuller(span, type) if typed & meanings(more.text)]


def _text_matches(layout: Layout, wanted: str) -> Iterator[list[list[Span]]]:
    """The places of a text: as whole words, then joined to others, then wrapped over lines."""
    body = r"\s?".join(map(re.escape, wanted.split()))
    joined = ("(?<![a-z])" if wanted[0].isalpha() else r"(?<!\d)") + body
    joined += "(?![a-z])" if wanted[-1].isalpha() else r"(?!\d)"
    for pattern in (rf"(?<!\w)(?<!\d[-/.,]){body}(?!\w|[-/.,]\d)", joined):
        yield [[Span(line, *m.span())] for line in layout.lines for m in re.finditer(pattern, line.folded)]
    yield list(_wrapped(layout, wanted))


def _wrapped(layout: Layout, wanted: str) -> Iterator[list[Span]]:
    for line in layout.lines:
        for word in _words(line):
            spans, rest = [], wanted
            piece: Span | None = Span(line, word.start, word.end + len(word.after))
            while piece and rest.startswith(aligned_key(piece.text) + " "):
                spans.append(piece)
                rest, piece = rest[len(piece.text) + 1 :], layout.under(piece)
            if spans and piece and re.match(re.escape(rest) + r"(?!\w)", aligned_key(piece.text)):
                yield [*spans, piece._replace(end=piece.start + len(rest))]
