"""Propose a field's value in a layout that nobody has taught, from what its siblings know."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from documents.fields.extraction.captions import Caption, captions, is_label, possible_values
from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.layout import Box, Layout, Page, enclose
from documents.fields.extraction.likeness import likeness
from documents.fields.extraction.neighbours import WEAK
from documents.fields.extraction.places import infer_convention
from documents.fields.extraction.rules import Rule
from documents.fields.extraction.values import parse_value
from documents.fields.extraction.verdict import Found, extract, pages_needed

_PROPOSED, _OFFERED = 0.5, 0.3  # The least scores.
_MOST_CANDIDATES = 3
_FIRST_PAGES, _MOST_PAGES = 3, 8
_SAME_PLACE = 2  # In points.
_COMMON_TYPES = ("text", "date", "money", "number")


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
    """Reads one field. `rivals` are the names and labels of the document type's other fields."""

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
        """Never a value: the flag is `proposed`, with the likeliest candidate first, or `missing`."""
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
        for sibling in self.siblings:
            found = extract(sibling.rules, pages, self.type, convention)
            for one in [found] if found.value else found.candidates:
                if one.value:
                    trust = 0.8 if found.value and labels_of(sibling.rules) else 0.45
                    yield "rule", replace(one, confidence=trust * self._fit(one.printed), flag="")

    def _searched(self, layout: Layout, convention: str) -> Iterator[tuple[str, Found]]:
        wanted = {self.name, *(label for sibling in self.siblings for label in labels_of(sibling.rules))}
        valid = []
        for span in possible_values(layout, self.type):
            try:
                valid.append((span, parse_value(self.type, span.text, convention)))
            except (AmbiguousValueError, InvalidValueError):
                continue
        # A page's only amount or date may be another field's, so it is offered and not proposed.
        alone = (_OFFERED if self.type in _COMMON_TYPES else 0.6) * (len({one for _span, one in valid}) == 1)
        spelled = {span.text for span, _value in valid if self._is_spelled_alike(span.text)}
        for span, value in valid:
            box, around = enclose([span]), list(captions(layout, span))
            named = _best_fit(wanted, around)
            scores = {
                "label": 0.95 * named,
                "place": 0.55 * self._is_placed_alike(span.line.page, box),
                "kind": max(alone, 0.5 * (spelled == {span.text})),
            }
            if not any(scores.values()):
                continue
            fit = self._fit(span.text) / (2 if self.type == "text" and is_label(layout, span) else 1)
            if _best_fit(self.rivals, around) > max(named + 0.1, 0.7):  # Its label is another field's.
                scores = {"label": 0.4 * named}
            for way, score in scores.items():
                yield way, Found(value, span.text, score * fit, span.line.page, box)

    @property
    def _examples(self) -> list[Example]:
        return [example for sibling in self.siblings for example in sibling.examples]

    def _fit(self, printed: str) -> float:
        """How much a text looks like the siblings' values. Other types have passed their own test."""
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
        """One program prints the value in one place, even where the labels are part of a picture."""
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
    """One value's best place, scored by each way in which it was found."""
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
