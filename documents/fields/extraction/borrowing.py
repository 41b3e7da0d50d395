"""Propose a field's value in a template that nobody has taught, from what its siblings know.

Siblings are the other templates of its document type. Their rules are replayed, and everything on the page
that could be a value is scored by its caption, its place and its form.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.layout import Box, Layout, Page, Span, enclose
from documents.fields.extraction.likeness import is_vague, likeness
from documents.fields.extraction.neighbours import WEAK
from documents.fields.extraction.places import infer_convention
from documents.fields.extraction.rules import Rule
from documents.fields.extraction.surroundings import fuller
from documents.fields.extraction.values import parse_value, scan
from documents.fields.extraction.verdict import Found, extract, pages_needed
from documents.fields.extraction.wording import is_filler

_LONGEST_LABEL = 6  # In words.
_SMALLER = 0.4  # In points: a caption's font against its value's.

_PROPOSED, _OFFERED = 0.5, 0.3  # The least scores.
_MOST_CANDIDATES = 3
_FIRST_PAGES, _MOST_PAGES = 3, 8
_SAME_PLACE = 2  # In points.
_COMMON_TYPES = ("text", "date", "money", "number")


class Caption(NamedTuple):
    """Words near a possible value that could be its label."""

    text: str
    weight: float  # How surely words in that place name the value.


def _possible_values(layout: Layout, type: str) -> Iterator[Span]:
    """Everything on the pages that is spelt like a value of the type."""
    for line in layout.lines:
        for span in scan(line, type):
            if type == "text":
                yield from dict.fromkeys(_texts(span))
            elif not re.search(r"\d[-/:.]?$|[a-z]$", span.before) and not re.match(r"[-/:]?\w", span.after):
                # With its sign or its instalments. A dash that stands apart before it may be punctuation.
                wider = (one for one in fuller(span, type) if _is_one_piece(one))
                yield next(wider, span)


def _captions(layout: Layout, value: Span) -> Iterator[Caption]:
    """The value's possible labels. A vague one, such as "Nome", is also tried with its section's title."""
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


def _is_label(layout: Layout, cell: Span) -> bool:
    """Whether the text is set as the caption of a larger one under it."""
    under = _near(layout, cell, 1)
    return _is_wording(cell) and under is not None and under.size > cell.size + _SMALLER


def _is_one_piece(span: Span) -> bool:
    return not re.search(r"\t|^- ", span.line.folded[span.start : span.end])


def _texts(cell: Span) -> Iterator[Span]:
    """The parts of a cell that could be a text value: all that follows a label, its parts, and its codes."""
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


class Example(NamedTuple):
    """A value that a person gave in a sibling."""

    printed: str
    page: int | None = None
    box: Sequence[float] | None = None


class Sibling(NamedTuple):
    rules: Sequence[Rule]
    examples: Sequence[Example] = ()


@dataclass(frozen=True)
class Borrower:
    """Proposes one field's value. `rivals` are the names and labels of the document type's other fields."""

    name: str
    type: str
    convention: str
    siblings: Sequence[Sibling]
    rivals: Sequence[str] = ()

    def pages_needed(self, page_count: int) -> list[int]:
        taught = pages_needed([rule for sibling in self.siblings for rule in sibling.rules], page_count)
        first = range(1, min(page_count, _FIRST_PAGES) + 1)
        return sorted(list(dict.fromkeys([*first, *taught]))[:_MOST_PAGES])

    def read(self, pages: Mapping[int, Page]) -> Found:
        """Find candidates, never a value. The flag is `proposed` if the first is likely, else `missing`."""
        convention = infer_convention(self.type, pages) or self.convention or "br"
        readings = defaultdict(list)
        for way, found in [*self._replayed(pages, convention), *self._searched(Layout(pages), convention)]:
            readings[(found.value or "").casefold()].append((way, found))
        ranked = sorted(map(_together, readings.values()), key=lambda found: -found.confidence)
        candidates = tuple(found for found in ranked[:_MOST_CANDIDATES] if found.confidence >= _OFFERED)
        if candidates and candidates[0].confidence >= _PROPOSED:
            return replace(candidates[0], value=None, confidence=0.0, flag="proposed", candidates=candidates)
        return Found(flag="missing", candidates=candidates)

    def _replayed(self, pages: Mapping[int, Page], convention: str) -> Iterator[tuple[str, Found]]:
        """What the siblings' rules read on these pages."""
        for sibling in self.siblings:
            found = extract(sibling.rules, pages, self.type, convention)
            for one in [found] if found.value else found.candidates:
                if one.value:
                    trust = 0.8 if found.value and labels_of(sibling.rules) else 0.45
                    yield "rule", replace(one, confidence=trust * self._fit(one.printed), flag="")

    def _searched(self, layout: Layout, convention: str) -> Iterator[tuple[str, Found]]:
        """Every possible value, scored by its label, by its place and by being alone of its kind."""
        wanted = {self.name, *(label for sibling in self.siblings for label in labels_of(sibling.rules))}
        valid = []
        for span in _possible_values(layout, self.type):
            try:
                valid.append((span, parse_value(self.type, span.text, convention)))
            except (AmbiguousValueError, InvalidValueError):
                continue
        # A page's only amount or date may be another field's, so it is offered and not proposed.
        alone = (_OFFERED if self.type in _COMMON_TYPES else 0.6) * (len({one for _span, one in valid}) == 1)
        spelled = {span.text for span, _value in valid if self._is_spelled_alike(span.text)}
        for span, value in valid:
            box, around = enclose([span]), list(_captions(layout, span))
            named = _best_fit(wanted, around)
            scores = {
                "label": 0.95 * named,
                "place": 0.55 * self._is_placed_alike(span.line.page, box),
                "kind": max(alone, 0.5 * (spelled == {span.text})),
            }
            if not any(scores.values()):
                continue
            fit = self._fit(span.text) / (2 if self.type == "text" and _is_label(layout, span) else 1)
            if _best_fit(self.rivals, around) > max(named + 0.1, 0.7):  # Its label is another field's.
                scores = {"label": 0.4 * named}
            for way, score in scores.items():
                yield way, Found(value, span.text, score * fit, span.line.page, box)

    @property
    def _examples(self) -> list[Example]:
        return [example for sibling in self.siblings for example in sibling.examples]

    def _fit(self, printed: str) -> float:
        """How much a text looks like the siblings' values. Any other type fits, since it has been parsed."""
        if self.type != "text":
            return 1.0
        return max((_resemblance(printed, example.printed) for example in self._examples), default=0.85)

    def _is_spelled_alike(self, printed: str) -> bool:
        """Whether it is a mail address as a sibling's is, or a long code with the same digits and marks."""
        if re.fullmatch(r"\S+@\S+", printed):
            return any("@" in example.printed for example in self._examples)
        code = self.type == "text" and sum(map(str.isdigit, printed)) >= 7
        return code and any(_mask(printed) == _mask(example.printed) for example in self._examples)

    def _is_placed_alike(self, page: int, box: Box) -> bool:
        """Whether a sibling has its value in that place, which helps if labels are pictures."""
        return any(
            known.page == page
            and known.box
            and abs(known.box[1] - box[1]) < _SAME_PLACE
            and min(abs(known.box[0] - box[0]), abs(known.box[2] - box[2])) < _SAME_PLACE
            for known in self._examples
        )


def labels_of(rules: Sequence[Rule]) -> list[str]:
    """The wording that the rules take for the value's own label."""
    anchors = (anchor for rule in rules for spot in rule["spots"] for anchor in spot["anchors"])
    return list(dict.fromkeys(one["label"] for one in anchors if one["decides"] and one["strength"] > WEAK))


def _best_fit(labels: Collection[str], around: Sequence[Caption]) -> float:
    return max((weight * likeness(label, text) for text, weight in around for label in labels), default=0)


def _together(readings: Sequence[tuple[str, Found]]) -> Found:
    """Join the readings of one value: its best place, and a confidence that grows with each way."""
    doubt = 1.0
    for way in {way for way, _found in readings}:
        doubt *= 1 - max(found.confidence for other, found in readings if other == way)
    best = max((found for _way, found in readings), key=lambda found: found.confidence)
    return replace(best, confidence=round(1 - doubt, 3))


def _mask(text: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", text))


def _resemblance(one: str, other: str) -> float:
    def outline(text: str) -> str:
        return re.sub(r"9+", "9", re.sub(r"a+(?:[ .']+a+)*\.?", "a", _mask(text)))

    def sort(text: str) -> tuple[bool, bool, bool]:
        """Whether it has digits, words and an address's sign."""
        return bool(re.search(r"\d", text)), bool(re.search(r"(?<!\S)[^\W\d]{2,}(?!\S)", text)), "@" in text

    if outline(one) == outline(other):
        return 1.0 if len(one) < 3 * len(other) + 10 else 0.6
    return 0.85 if sort(one) == sort(other) else 0.5
