"""Everything on a page that could be a value of some type, with the words that could be its label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from documents.fields.extraction.layout import Layout, Span
from documents.fields.extraction.likeness import is_vague
from documents.fields.extraction.surroundings import fuller
from documents.fields.extraction.values import scan
from documents.fields.extraction.wording import is_filler

_LONGEST_LABEL = 6  # In words.
_SMALLER = 0.4  # In points: a caption's font against its value's.


class Caption(NamedTuple):
    text: str
    weight: float  # How surely words in that place name the value.


def possible_values(layout: Layout, type: str) -> Iterator[Span]:
    for line in layout.lines:
        for span in scan(line, type):
            if type == "text":
                yield from dict.fromkeys(_texts(span))
            elif not re.search(r"\d[-/:.]?$|[a-z]$", span.before) and not re.match(r"[-/:]?\w", span.after):
                # With its sign or its instalments. A dash that stands apart before it may be punctuation.
                wider = (one for one in fuller(span, type) if _is_one_piece(one))
                yield next(wider, span)


def captions(layout: Layout, value: Span) -> Iterator[Caption]:
    for caption in _around(layout, value):
        yield caption
        if caption.text and is_vague(caption.text) and (title := _title(layout, value)):
            yield Caption(f"{caption.text} {title.text}", 0.9 * caption.weight)


def _around(layout: Layout, value: Span) -> Iterator[Caption]:
    """The words before the value in its cell, the cell to its left and the one above it."""
    cells = value.line.cells
    at = next(at for at, cell in enumerate(cells) if cell.meets(value))
    if not is_filler(value.before):
        colon = value.before.rstrip().endswith(":")
        words = re.split(r".*[\d:;]| - ", value.before.rstrip(": "))[-1].split()
        yield Caption(" ".join(words[-_LONGEST_LABEL:]), 1.0 if colon else 0.8)
        # In running text, or after another label's answer, only the last words are the label.
        yield from (Caption(" ".join(words[-count:]), 0.7) for count in (1, 2, 3) if count < len(words))
        if colon and len(words) == len(value.before.split()):
            return
    elif at and _is_wording(left := cells[at - 1]):
        heading = not left.text.endswith(":") and _heads(layout, left) and _is_wording(value)
        yield Caption(left.text, 1.0 if left.text.endswith(":") else 0.4 if heading else 0.85)
    if (above := _above(layout, cells[at])) and _is_wording(above):
        weight = 1.0 if above.size < value.size - _SMALLER or above.text.endswith(":") else 0.8
        if above.size > value.size + _SMALLER:
            weight = 0.6  # A section's title.
        yield Caption(above.text, weight if is_filler(value.before) else 0.7 * weight)


def is_label(layout: Layout, cell: Span) -> bool:
    """Whether the text is set as the caption of a larger one under it."""
    under = _near(layout, cell, 1)
    return _is_wording(cell) and under is not None and under.size > cell.size + _SMALLER


def _is_one_piece(span: Span) -> bool:
    return not re.search(r"\t|^- ", span.line.folded[span.start : span.end])


def _texts(cell: Span) -> Iterator[Span]:
    """The cell or what follows each label in it, and the parts of that between dashes, and its codes."""
    text = cell.line.text[cell.start : cell.end]
    colons = list(re.finditer(r"(?<=[^\d\s]) ?:(?!//)\s*", text))
    starts = [colon.end() for colon in colons] or [0]
    if colons and " - " in text[: colons[0].start()]:
        starts.insert(0, 0)
    for start in starts:
        rest = text[start:]
        if following := re.search(r" (?:- )?[^\W\d][^\s:]*(?: [a-zà-ú]+)* ?:(?!//)", rest):
            rest = rest[: following.start()]
        for part in (r".+", r"(?:^|(?<= - )).+?(?= - |$)", r"\S*\d\S*(?<![.,;])"):
            for match in re.finditer(part, rest):
                if not is_filler(match[0]):
                    yield Span(
                        cell.line, cell.start + start + match.start(), cell.start + start + match.end()
                    )


def _is_wording(cell: Span) -> bool:
    words = cell.text.split()
    lettered = sum(not re.search(r"\d", word) for word in words)
    return len(words) <= _LONGEST_LABEL and 2 * lettered > len(words) and ":" not in cell.text[:-1]


def _title(layout: Layout, value: Span) -> Span | None:
    """The nearest line above that holds only a few words, in a font no smaller than the value's."""
    for line in reversed(layout.lines[max(0, value.line.index - 4) : value.line.index]):
        if len(line.cells) == 1 and _is_wording(cell := line.cells[0]) and cell.size >= value.size:
            return cell
    return None


def _heads(layout: Layout, cell: Span) -> bool:
    under = _near(layout, cell, 1)
    return under is not None and (under.size > cell.size + _SMALLER or not _is_wording(under))


def _above(layout: Layout, cell: Span) -> Span | None:
    if found := _near(layout, cell, -1):
        return found
    # A form's caption is at the left of its box, while the value may be at the right.
    taken = max((other.right for other in cell.line.cells if other.right < cell.left), default=0)
    boxed = [
        other
        for other in _cells_near(layout, cell, -1)
        if taken <= other.left < cell.left and other.size < cell.size - _SMALLER
    ]
    return max(boxed, key=lambda other: other.left, default=None)


def _near(layout: Layout, cell: Span, way: int) -> Span | None:
    """The nearest cell right above (`way` -1) or below (1)."""
    column = [other for other in _cells_near(layout, cell, way) if other.overlaps(cell.left, cell.right)]
    return min(
        column,
        key=lambda other: (abs(other.line.index - cell.line.index), abs(other.left - cell.left)),
        default=None,
    )


def _cells_near(layout: Layout, cell: Span, way: int) -> Iterator[Span]:
    for line in layout.lines[max(0, cell.line.index - 3) : cell.line.index + 4]:
        if line.page == cell.line.page and line is not cell.line:
            yield from (
                other for other in line.cells if 0 < way * (other.middle - cell.middle) < 2.6 * cell.size
            )
