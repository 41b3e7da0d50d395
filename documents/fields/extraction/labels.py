"""Find an anchor's label, and tell it from other occurrences of the same words."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from documents.fields.extraction.amounts import CURRENCY
from documents.fields.extraction.layout import Layout, Span
from documents.fields.extraction.rules import Anchor, Context
from documents.fields.extraction.wording import Phrase

_TIE = 0.04
_SAME_PAGE = 0.06  # Just enough to tell apart two pages with the same table.
_LIKE = 0.2
_NEARBY = 6  # Occurrences of a phrase, on each side of where it is expected.
_ABOVE, _BELOW = 10, 4


def opens(label: Span) -> bool:
    """Whether no word precedes the label in its cell."""
    return not re.search(r"[a-z][-. ]*$", label.before)


def closes(label: Span) -> bool:
    """Whether no word follows the label in its cell."""
    return not re.match(r"[-/( ]*[a-z]", re.sub(CURRENCY, "", label.after))


def occurrences(layout: Layout, anchor: Anchor) -> list[Span]:
    """Find the label where it is not part of a longer one: "Total" is not "Sub total" or "Total geral"."""
    colon = anchor["label"].endswith(":")
    beside = tuple(phrase for phrase, lines, across in anchor["context"]["near"] if not lines and across < 0)
    return [
        span
        for span in layout.find(anchor["label"])
        # The cell to its left may have run up to the label.
        if (
            not anchor["opens"]
            or opens(span)
            or span.before.rstrip().endswith(beside)
            or (colon and abs(span.left - anchor["context"]["left"]) < 1)
        )
        and (not anchor["closes"] or colon or closes(span))
    ]


def describe(label: Span, phrases: Sequence[Phrase]) -> Context:
    """The nearest wording around a label, most of it from above, where headings are."""

    def distance(phrase: Phrase) -> float:
        return abs(phrase.span.line.index - label.line.index) + abs(phrase.span.left - label.left) / 150

    nearest = sorted((p for p in phrases if not p.span.meets(label)), key=distance)
    above = [phrase for phrase in nearest if phrase.span.line.index <= label.line.index][:_ABOVE]
    below = [phrase for phrase in nearest if phrase.span.line.index > label.line.index][:_BELOW]
    near = [
        (phrase.text, phrase.span.line.index - label.line.index, round(phrase.span.left - label.left, 1))
        for phrase in above + below
    ]
    return {"page": label.line.page, "left": round(label.left, 1), "near": near}


def find_label(layout: Layout, anchor: Anchor) -> list[Span]:
    """The occurrence whose surroundings are the taught one's; several if they cannot be told apart."""
    return _likest(layout, anchor, _TIE, _TIE)


def last_like(layout: Layout, anchor: Anchor) -> Span | None:
    """The last occurrence whose surroundings are nearly as like the taught ones as any."""
    return next(reversed(_likest(layout, anchor, _LIKE, _LIKE / 2)), None)


def _likest(layout: Layout, anchor: Anchor, behind_best: float, behind_rival: float) -> list[Span]:
    """The occurrences that are most like the taught one, and no more like one of its rivals."""
    spans = occurrences(layout, anchor)
    if len(spans) < 2 and not anchor["rivals"]:
        return spans
    scored = [(_likeness(layout, span, anchor["context"]), span) for span in spans]
    kept: list[tuple[float, Span]] = []
    for own, span in sorted(scored, key=lambda one: -one[0]):
        if kept and own < kept[0][0] - behind_best:
            break
        if all(own >= _likeness(layout, span, rival) - behind_rival for rival in anchor["rivals"]):
            kept.append((own, span))
    return sorted((span for _own, span in kept), key=lambda span: (span.line.index, span.start))


def _likeness(layout: Layout, label: Span, context: Context) -> float:
    """How like the taught context an occurrence's surroundings are."""
    index, left, reach = label.line.index, label.left, 2 * label.size
    score = 1 / (1 + abs(left - context["left"]) / 20)
    total = 1.0
    for phrase, lines, across in context["near"]:
        places = layout.places(phrase)
        weight = (1 if lines <= 0 else 0.6) / (1 + abs(lines) / 5)
        best = 0.0
        nearest = bisect_left(places, (index + lines,))
        for line, edge in places[max(0, nearest - _NEARBY) : nearest + _NEARBY]:
            down = line - index
            if down * lines > 0 or down == lines:
                fit = (1 if abs(edge - left - across) < reach else 0.5) / (1 + abs(down - lines) / 3)
                best = fit if fit > best else best
        score, total = score + weight * best, total + weight
    return score / total + (_SAME_PAGE if label.line.page == context["page"] else 0)
