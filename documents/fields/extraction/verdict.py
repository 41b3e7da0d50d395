"""Apply a field's rules to a document, and give a value only if the readings agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.labels import find_label
from documents.fields.extraction.layout import Box, Layout, Page, enclose
from documents.fields.extraction.neighbours import WEAK
from documents.fields.extraction.rules import Anchor, Rule, Spot
from documents.fields.extraction.slots import Slot, read_slot
from documents.fields.extraction.values import parse_value

_PAGES_BACK, _PAGES_ON = 1, 2


@dataclass(frozen=True)
class Found:
    """With a flag there is no value; `printed`, `page` and `box` then show the doubtful text, if any."""

    value: str | None = None
    printed: str = ""
    confidence: float = 0.0
    page: int | None = None
    box: Box | None = None
    flag: str = ""
    candidates: tuple["Found", ...] = ()  # What a flagged value may be, likeliest first.


def pages_needed(rules: Sequence[Rule], page_count: int) -> list[int]:
    """The pages around the taught ones, and the last, where totals end up."""
    taught = {min(spot["page"], page_count) for rule in rules for spot in rule["spots"]}
    near = {page + step for page in taught for step in range(-_PAGES_BACK, _PAGES_ON + 1)}
    return sorted(page for page in near | {page_count} if taught and 1 <= page <= page_count)


def extract(rules: Sequence[Rule], pages: Mapping[int, Page], type: str, convention: str = "") -> Found:
    """The newest rule whose labels are present speaks. Older ones settle what it leaves open."""
    layout = Layout(pages)
    readings: list[Found] = []
    for rule in reversed(rules):
        found = [one for spot in rule["spots"] for one in _read_spot(layout, spot, type, convention)]
        agreed = [one for one in readings if _meaning(one) in map(_meaning, found)]
        readings = agreed or readings or found
        if len({*map(_meaning, readings)}) == 1:
            break
    if not readings:
        return Found(flag="missing")
    best = max(readings, key=lambda one: one.confidence)
    if len({*map(_meaning, readings)}) > 1:
        return replace(best, value=None, confidence=0.0, flag="conflict")
    return best


def _meaning(found: Found) -> str:
    return f"!{found.flag}" if found.value is None else f"={found.value.casefold()}"


def _read_spot(layout: Layout, spot: Spot, type: str, convention: str) -> list[Found]:
    """What the spot's labels point at; nothing if they are absent."""
    readings: list[tuple[Anchor, Found]] = [
        (anchor, _judge(read_slot(layout, label, anchor, spot, type), type, convention))
        for anchor in spot["anchors"]
        for label in find_label(layout, anchor)
    ]
    deciding = [found for anchor, found in readings if anchor["decides"] and anchor["strength"] > WEAK]
    if not deciding and not spot["sure"]:
        # Rows may come between a landmark and the value, so one landmark is not enough where there were more.
        filled = [found for _, found in readings if found.value or found.flag == "ambiguous"]
        needed = max(min(2, len(spot["anchors"])), len(readings) / 2)
        deciding = filled if len(filled) >= needed else []
    return [replace(found, confidence=_confidence(found, readings)) for found in deciding]


def _confidence(found: Found, readings: list[tuple[Anchor, Found]]) -> float:
    """Grows with the number and the strength of the anchors that agree. It is a score, not a probability."""
    doubt = 1.0
    for anchor, other in readings:
        if found.value is not None and other.value == found.value:
            doubt *= 1 - anchor["strength"]
    return round(min(1 - doubt, 0.99), 2)


def _judge(slot: Slot, type: str, convention: str) -> Found:
    if not slot.spans:
        return Found(flag="missing")
    found = Found(printed=slot.printed, page=slot.spans[0].line.page, box=enclose(slot.spans))
    if not slot.fits:
        return replace(found, flag="invalid")
    try:
        return replace(found, value=parse_value(type, slot.printed, convention))
    except AmbiguousValueError:
        return replace(found, flag="ambiguous")
    except InvalidValueError:
        return replace(found, flag="invalid")
