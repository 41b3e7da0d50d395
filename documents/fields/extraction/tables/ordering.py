"""The reading order of blocks side by side."""

import re
from collections.abc import Sequence
from itertools import pairwise

from documents.fields.extraction.tables.scanning import Record


def in_reading_order(records: Sequence[Record], across: bool) -> list[Record]:
    """Down each block of each page, unless the lesson or the rows' own numbers show another order."""
    if not any(record.block for record in records):
        return list(records)
    down = sorted(records, key=lambda record: (record.part, record.block))
    through = sorted(records, key=lambda record: (record.block, record.part))
    along = sorted(records, key=lambda record: (record.part, record.strips[0].line.index, record.block))
    orders = [along, down, through] if across else [down, along, through]
    return next(filter(_counts_up, orders), orders[0])


def _counts_up(records: Sequence[Record]) -> bool:
    numbers = [re.match(r"\D{0,12}(\d{1,9})", next(iter(record.entry.texts.values()))) for record in records]
    steps = [int(b[1]) > int(a[1]) for a, b in pairwise(filter(None, numbers))]
    return len(steps) > len(records) / 2 and all(steps)
