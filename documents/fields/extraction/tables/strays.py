"""Find rows that a document prints outside the table, by the long code that each row has."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headings import find_band, pair_by_place, pair_up, stack_up
from documents.fields.extraction.tables.lanes import Lane
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.scanning import Record
from documents.fields.extraction.tables.tokens import Strip, kind_of, text_of

_DIGITS = 5  # The least that make a code distinctive.
_ALIKE = 0.6  # Of a heading and the taught one.


def find_strays(
    rule: TableRule, records: Sequence[Record], pages: Mapping[int, list[Strip]]
) -> tuple[list[Record], bool]:
    """The stray rows that can be read, and whether the document has any, readable or not."""
    name, shape = _key(records)
    read = {token.text for record in records for strip in record.strips for token in strip.tokens}
    lines = [
        (strips, at, n)
        for strips in (pages.values() if shape else ())
        for at, strip in enumerate(strips)
        for n, cell in enumerate(strip.groups())
        if _shape(cell[0].text) == shape and cell[0].text not in read
    ]
    # One such code, on however many pages, is the document's own.
    if len({strips[at].groups()[n][0].text for strips, at, n in lines}) < 2:
        return [], False
    return list(_read(rule, name, lines)), True


def _shape(text: str) -> str:
    return re.sub(r"\d", "9", text)


def _key(records: Sequence[Record]) -> tuple[str, str]:
    """The column in which nearly every row has its own code, and the code's shape."""
    codes = {
        (entry.lanes[n].name, text)
        for entry in (record.entry for record in records)
        for n, text in entry.texts.items()
        if entry.lanes[n].name and entry.kinds.get(n) == "code"
    }
    for (name, shape), count in Counter((name, _shape(text)) for name, text in sorted(codes)).most_common():
        if count >= max(3, 0.8 * len(records)) and shape.count("9") >= _DIGITS:
            return name, shape
    return "", ""


def _read(rule: TableRule, key: str, lines: Sequence[tuple[list[Strip], int, int]]) -> Iterator[Record]:
    """Read each line by the headings over it, if its code stands under the key column's heading."""
    asked = [lane for lane in rule["lanes"] if lane["name"] and lane["heading"] is not None]
    taught = [rule["headings"][lane["heading"]]["words"] for lane in asked]
    for strips, at, n in lines:
        cells = strips[at].groups()
        extents = [(cell[0].left, cell[-1].right, kind_of(text_of(cell))) for cell in cells]
        stacks = stack_up(find_band(strips, at, extents), set(), set())
        pairs = pair_up(taught, [stack.words for stack in stacks])
        names = {
            j: asked[i]["name"]
            for i, (j, score) in pairs.items()
            if score >= _ALIKE or asked[i]["name"] == key
        }
        under = dict(pair_by_place([(left, right, 1.0) for left, right, _ in extents], stacks))
        lanes = [Lane(left, right, left, right, kind) for left, right, kind in extents]
        lanes = [replace(lane, name=names.get(under.get(m, -1), "")) for m, lane in enumerate(lanes)]
        if lanes[n].name == key and sum(bool(lane.name) for lane in lanes) > 1:
            yield Record(Entry([strips[at]], lanes, dict(enumerate(cells))))
