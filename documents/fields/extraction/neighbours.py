"""Judge which of the phrases around a value is its label."""

from collections.abc import Iterator
from typing import NamedTuple

from documents.fields.extraction.layout import Layout, Line, Span
from documents.fields.extraction.wording import Phrase, is_filler

WEAK = 0.5  # Up to this strength, a phrase is a landmark rather than a label.
_LANDMARKS = 8


class Label(NamedTuple):
    phrase: Phrase
    strength: float
    sure: bool = False


def rank_labels(layout: Layout, spans: list[Span], type: str, phrases: list[Phrase]) -> list[Label]:
    """The phrases that could be the value's label, the strongest first, and then some landmarks."""
    value, amount = spans[0], type in ("money", "number")
    phrases = [phrase for phrase in phrases if phrase.span.line.page == value.line.page]
    before = list(_before(value, amount, phrases))
    labels = [
        *before,
        *_after(value, phrases),
        *_stacked(layout, value, phrases, -1, in_row=amount and bool(before)),
        *_stacked(layout, spans[-1], phrases, 1, in_row=bool(before)),
    ]
    rest = [p for p in phrases if all(p is not label.phrase for label in labels)]
    rest.sort(key=lambda p: 5 * abs(p.span.middle - value.middle) + abs(p.span.left - value.left))
    labels += [Label(phrase, 0.3) for phrase in rest[:_LANDMARKS]]
    return sorted(labels, key=lambda label: -label.strength)


def _before(value: Span, amount: bool, phrases: list[Phrase]) -> Iterator[Label]:
    """The nearest phrase to the value's left."""
    row = [phrase for phrase in phrases if phrase.span.line is value.line and phrase.span.end <= value.start]
    if not row:
        # A label may sit a little higher or lower than its value.
        level = [p for p in phrases if abs(p.span.middle - value.middle) < 0.8 * value.size]
        if level := [p for p in level if p.span.right < value.left]:
            yield Label(max(level, key=lambda p: p.span.right), 0.62 if amount else 0.45, amount)
        return
    phrase = row[-1]
    gap = value.line.folded[phrase.span.end : value.start]
    direct, same_cell = is_filler(gap), "\t" not in gap
    if direct:
        strength = 0.95 if phrase.colon else 0.85 if same_cell else 0.7
    else:
        next_cell = gap.count("\t") == 1 and is_filler(gap.partition("\t")[0])  # As the end of a period is.
        strength = 0.75 if same_cell else 0.62 if amount or next_cell else 0.4
    yield Label(phrase, strength, strength > WEAK and (phrase.colon or amount))


def _after(value: Span, phrases: list[Phrase]) -> Iterator[Label]:
    """The phrase right after the value, unless it opens another label."""
    row = [phrase for phrase in phrases if phrase.span.line is value.line and phrase.span.start >= value.end]
    if row and not row[0].colon:
        gap = value.line.folded[value.end : row[0].span.start]
        if is_filler(gap):
            first = is_filler(value.line.folded[: value.start])
            strength = (0.8 if not value.before else 0.6) if "\t" not in gap else 0.6 if first else 0.45
            yield Label(row[0], strength)


def _stacked(layout: Layout, value: Span, phrases: list[Phrase], way: int, in_row: bool) -> Iterator[Label]:
    """The nearest phrase above (`way` -1) or below (1) the value."""
    cell = next(cell for cell in value.line.cells if cell.meets(value))
    column = [
        phrase
        for phrase in phrases
        if 0 < way * (phrase.span.middle - value.middle) < 10 * value.size
        and phrase.span.line is not value.line
        and (phrase.span.overlaps(value.left, value.right) or _heads_box(phrase.span, value, way))
    ]
    if not column:
        return
    phrase = min(
        column,
        key=lambda p: (
            abs(p.span.line.index - value.line.index),
            not p.span.overlaps(value.left, value.right),
            abs(p.span.left - value.left),
        ),
    )
    label = phrase.span
    first, last = sorted((label.line.index, value.line.index))
    between = [other for line in layout.lines[first + 1 : last] for other in line.cells]
    direct = not any(other.overlaps(value.left, value.right) for other in between)
    near = abs(label.middle - value.middle) < 3 * max(value.size, label.size)
    alone = is_filler(label.before) and is_filler(label.after)
    caption = label.size < value.size - 0.4 or (phrase.colon and way < 0)
    if not (direct and near and alone):
        yield Label(phrase, 0.45 if direct else 0.35)
    elif way > 0:
        yield Label(phrase, 0.65 if caption and not in_row else 0.45)
    elif caption and cell.left >= value.left - 3 * value.size:
        yield Label(phrase, 0.9, True)
    elif not in_row and _is_header(label.line, phrases):
        yield Label(phrase, 0.85, True)
    else:
        yield Label(phrase, WEAK if in_row else 0.7)


def _is_header(line: Line, phrases: list[Phrase]) -> bool:
    """Whether a line is a table's headings: three or more cells of nothing but wording."""
    row = [phrase.span for phrase in phrases if phrase.span.line is line]
    plain = not any(char.isdigit() or char == ":" for char in line.text)
    return plain and len(line.cells) > 2 and all(any(map(cell.meets, row)) for cell in line.cells)


def _heads_box(label: Span, value: Span, way: int) -> bool:
    """Whether a small caption heads the value's box in a form, with the value further to the right."""
    if way > 0 or label.size > value.size - 0.4 or value.middle - label.middle > 2 * value.size:
        return False
    neighbours = [cell for line in (label.line, value.line) for cell in line.cells]
    rivals = [cell for cell in neighbours if not cell.meets(label) and not cell.meets(value)]
    return label.left < value.left and not any(cell.overlaps(label.left, value.right) for cell in rivals)
