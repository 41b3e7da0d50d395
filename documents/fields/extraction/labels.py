"""Find an anchor's label, and tell it from other occurrences of the same words."""

import re
from collections.abc import Sequence

from documents.fields.extraction.amounts import CURRENCY
from documents.fields.extraction.layout import Layout, Span
from documents.fields.extraction.rules import Anchor, Context
from documents.fields.extraction.wording import Phrase

_TIE = 0.04
_SAME_PAGE = 0.06  # Just enough to tell apart two pages with the same table.
_ABOVE, _BELOW = 10, 4


def opens(label: Span) -> bool:
    return not re.search(r"[a-z][-. ]*$", label.before)


def closes(label: Span) -> bool:
    return not re.match(r"[-/( ]*[a-z]", re.sub(CURRENCY, "", label.after))


def occurrences(layout: Layout, anchor: Anchor) -> list[Span]:
    """The label where it is not part of a longer one: "Total" is neither "Sub total" nor "Total geral"."""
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
    scored = []
    for span in occurrences(layout, anchor):
        own = _likeness(layout, span, anchor["context"])
        if all(own >= _likeness(layout, span, rival) - _TIE for rival in anchor["rivals"]):
            scored.append((own, span))
    best = max((own for own, _ in scored), default=0)
    return [span for own, span in scored if own >= best - _TIE]


def _likeness(layout: Layout, label: Span, context: Context) -> float:
    score = 1 / (1 + abs(label.left - context["left"]) / 20)
    total = 1.0
    for phrase, lines, across in context["near"]:
        weight = (1 if lines <= 0 else 0.6) / (1 + abs(lines) / 5)
        best = 0.0
        for span in layout.find(phrase):
            down = span.line.index - label.line.index
            if down * lines > 0 or down == lines:
                aligned = abs(span.left - label.left - across) < 2 * label.size
                best = max(best, (1 if aligned else 0.5) / (1 + abs(down - lines) / 3))
        score, total = score + weight * best, total + weight
    return score / total + (_SAME_PAGE if label.line.page == context["page"] else 0)
