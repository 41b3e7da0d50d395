"""The ways in which a rule can be followed on a document, and what each of them reads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from documents.fields.extraction.dates import centuries
from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.grids import columns, first_row, headed_cell, keyed_rows
from documents.fields.extraction.labels import find_label, last_like, occurrences
from documents.fields.extraction.layout import Box, Layout, Line, Span, enclose
from documents.fields.extraction.neighbours import WEAK
from documents.fields.extraction.rules import Anchor, Spot
from documents.fields.extraction.slots import Slot, read_slot
from documents.fields.extraction.values import parse_value, scan

MOVED = "moved"  # Ends the name of a way when it stands by.
_ROW_STRENGTH = 0.8


@dataclass(frozen=True)
class Found:
    """What was read for a field: a value, or a flag that says why there is none.

    With a flag, `printed`, `page` and `box` show the doubtful text, if there is any.
    """

    value: str | None = None
    printed: str = ""
    confidence: float = 0.0
    page: int | None = None
    box: Box | None = None
    flag: str = ""
    candidates: tuple["Found", ...] = ()  # What a flagged value may be, likeliest first.

    @property
    def meaning(self) -> str:
        """The value or the flag, as a key by which readings are compared."""
        return f"!{self.flag}" if self.value is None else f"={self.value.casefold()}"


class Reading(NamedTuple):
    """What one way of following a rule has read."""

    way: str  # Its name, which is the same on every document.
    found: Found  # It may have both a value and a flag, if it may have been misread.
    support: float  # Grows with the number and the strength of the spot's anchors that agree.
    standby: bool = False  # It goes by position where the labels or headings have failed.


def read_spot(layout: Layout, spot: Spot, type: str, convention: str) -> list[Reading]:
    """Read a spot in each of its ways. A way whose label is absent reads nothing."""
    every: list[tuple[Anchor, Reading]] = []
    deciding: list[Reading] = []
    for at, anchor in enumerate(spot["anchors"]):
        if deciding and anchor["strength"] <= WEAK:
            break
        decides = anchor["decides"] and anchor["strength"] > WEAK
        for order, label in _labels(layout, anchor, decides):
            slot, standby = _follow(layout, label, anchor, spot, type)
            standby = standby or order == "lone"
            reading = Reading(f"{at}{order}" + MOVED * standby, _judge(slot, type, convention), 0, standby)
            if not order:
                every.append((anchor, reading))
            if decides and (not order or reading.found.value):
                deciding.append(reading)
    for way, line in _rows(layout, spot, type):
        cell = headed_cell(layout, line, spot["grid"], type)
        slot = _read_cell(layout, cell, spot, type) if isinstance(cell, Span) else Slot()
        deciding.append(Reading(way, _judge(slot, type, convention), _ROW_STRENGTH))
    if not deciding:
        # Rows may come between a landmark and the value, so one landmark is not enough where there were more.
        filled = [one for _, one in every if one.found.value or one.found.flag == "ambiguous"]
        if len(filled) >= max(min(2, len(spot["anchors"])), len(every) / 2):
            standby = spot["sure"] or "key" in spot.get("grid", {}) or all(one.standby for one in filled)
            filled = [one for one in filled if standby or not one.standby]
            deciding = [Reading("landmarks" + MOVED * standby, one.found, 0, standby) for one in filled]
    spare = spot.get("spare", False)
    return [one._replace(support=_support(one, every), standby=one.standby or spare) for one in deciding]


def cells_between(label: Span, value: Span, type: str) -> int:
    start, end = min(label.end, value.end), max(label.start, value.start)
    return sum(start <= cell.start and cell.end <= end for cell in columns(label.line, type))


def _labels(layout: Layout, anchor: Anchor, by_order: bool) -> Iterator[tuple[str, Span]]:
    """The label's occurrences that may be the taught one: by their surroundings (""), and by their order."""
    found = find_label(layout, anchor)
    first = occurrences(layout, anchor)[:1] if by_order and anchor.get("first") else []
    found = first if first and first[0] in found else found
    last = last_like(layout, anchor) if by_order and anchor.get("last") else None
    # On one page, the surroundings have told the last from the others.
    if last and all(label == last or label.line.page < last.line.page for label in found):
        yield "last", last
        if any(rival["page"] < anchor["context"]["page"] for rival in anchor["rivals"]):
            found = [last]  # The lesson passed over earlier pages, so its own page's number means nothing.
    yield from (("", label) for label in found)
    yield from (("first" if found else "lone", label) for label in first)


def _follow(layout: Layout, label: Span, anchor: Anchor, spot: Spot, type: str) -> tuple[Slot, bool]:
    """The slot that an anchor leads to, and whether only its position speaks for it."""
    slot, grid = read_slot(layout, label, anchor, spot, type), spot.get("grid")
    beside = "passes" in anchor and anchor["side"] == "offset"
    line = label.line if beside else slot.spans[0].line if slot.spans and anchor["strength"] <= WEAK else None
    passes = cells_between(label, slot.spans[0], type) if beside and slot.spans else None
    captioned = anchor["label"].endswith(":") or type == "text"
    plain = passes == anchor.get("passes") == 0 and (captioned or _is_alone(slot, label, type))
    if grid and line and not plain:
        cell = headed_cell(layout, line, grid, type)
        if isinstance(cell, Span) and not cell.meets(label):
            return (slot if any(map(cell.meets, slot.spans)) else _read_cell(layout, cell, spot, type)), False
        if cell is False:
            return slot, bool(slot.spans)
    return slot, passes is not None and passes != anchor["passes"]


def _is_alone(slot: Slot, label: Span, type: str) -> bool:
    """Whether the label's row has no other value that could be mistaken for this one."""
    others = (value for value in scan(label.line, type) if value.start >= label.end)
    return all(value.meets(slot.spans[0]) for value in others)


def _rows(layout: Layout, spot: Spot, type: str) -> Iterator[tuple[str, Line]]:
    """The rows of a grid that are known by their number or their place, rather than by a label."""
    if (grid := spot.get("grid")) and "key" in grid:
        rows = list(keyed_rows(layout, grid, type))
        for line in [line for line in rows if line.page == spot["page"]] or rows:
            yield "key", line
    elif grid and grid.get("first") and (first := first_row(layout, grid, type, spot["page"])):
        yield "first", first


def _read_cell(layout: Layout, cell: Span, spot: Spot, type: str) -> Slot:
    """Read a cell as if an anchor had led to it, so that the same checks apply."""
    origin = next((other for other in columns(cell.line, type) if not other.meets(cell)), None)
    values = [value for value in scan(cell.line, type) if value.meets(cell)]
    if origin is None or len(values) != 1:
        return Slot((cell,), False)
    anchor: Anchor = {
        **spot["anchors"][0],
        "side": "offset",
        "left": values[0].left - origin.left,
        "right": values[0].right - origin.left,
        "down": cell.middle - origin.middle,
        "context": {"page": cell.line.page, "left": origin.left, "near": []},
    }
    return read_slot(layout, origin, anchor, spot, type)


def _support(reading: Reading, every: list[tuple[Anchor, Reading]]) -> float:
    doubt = 1 - reading.support
    for anchor, other in every:
        if other.found.meaning == reading.found.meaning:
            doubt *= 1 - anchor["strength"]
    return 1 - doubt


def _judge(slot: Slot, type: str, convention: str) -> Found:
    """Parse what a slot holds into a value, or say by a flag why it is none."""
    if not slot.spans:
        return Found(flag="missing")
    found = Found(printed=slot.printed, page=slot.spans[0].line.page, box=enclose(slot.spans))
    if not slot.fits:
        return replace(found, flag="invalid")
    try:
        found = replace(found, value=parse_value(type, slot.printed, convention))
    except AmbiguousValueError:
        return replace(found, flag="ambiguous")
    except InvalidValueError:
        return replace(found, flag="invalid")
    if slot.doubt == "century":
        dates = tuple(replace(found, value=date) for date in centuries(slot.printed, convention))
        return replace(found, flag="ambiguous", candidates=dates)
    return replace(found, flag="doubtful" if slot.doubtful else "")
