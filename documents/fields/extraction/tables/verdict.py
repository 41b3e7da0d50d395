"""Apply a table's rules to a document, and say whether the rows can be trusted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import merge
from itertools import pairwise

from documents.fields.extraction.dates import in_doubt
from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.layout import Page, enclose
from documents.fields.extraction.tables.results import Column, FoundRow, FoundTable
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.scanning import Record, scan
from documents.fields.extraction.tables.strays import find_strays
from documents.fields.extraction.tables.tokens import Strip, Token, kind_of, read_strips, span_of, text_of
from documents.fields.extraction.values import parse_value
from documents.fields.extraction.verdict import Found

_CONFIDENCE = 0.95


def read_table(
    rules: Sequence[TableRule], pages: Mapping[int, Page], columns: Sequence[Column], convention: str = ""
) -> FoundTable:
    """Read the rows by the newest rule that leaves no doubt, or else by the newest that finds any."""
    strips = read_strips(pages)
    fallback = None
    for rule in reversed(rules):
        table = _read(rule, strips, columns, convention)
        if table.flag in ("", "invalid"):
            return table
        fallback = fallback or (table if table.rows else None)
    return fallback or FoundTable(flag="missing")


def _read(
    rule: TableRule, pages: dict[int, list[Strip]], columns: Sequence[Column], convention: str
) -> FoundTable:
    found = scan(rule, pages)
    records = _in_reading_order(found.records, rule["across"])
    strays, astray = find_strays(rule, records, pages)
    records = list(merge(records, strays, key=lambda record: (record.strips[0].page, record.strips[0].y)))
    rows = [_row(record, columns, convention) for record in records]
    rows = [row for row in rows if any(cell.printed for cell in row.cells.values())]
    if not rows:
        return FoundTable(flag="missing")
    flags = {cell.flag for row in rows for cell in row.cells.values()}
    if found.doubtful or astray or rule["doubtful"] or flags & {"missing", "conflict"}:
        return FoundTable(rows, "doubtful")
    return FoundTable(rows, "invalid" if flags - {""} else "")


def _row(record: Record, columns: Sequence[Column], convention: str) -> FoundRow:
    entry, lines = record.entry, record.lines()
    cells = {
        name: _cell(lines[name], type, convention) if name in lines else Found(flag="missing")
        for name, type in columns
    }
    for name, twin in record.shape.twins if record.shape else ():
        if name in cells and name in lines and entry.lines(twin) != lines[name]:
            other = _cell(entry.lines(twin), dict(columns)[name], convention)
            if other.value != cells[name].value:
                candidates = tuple(one for one in (cells[name], other) if one.value)
                cells[name] = replace(
                    cells[name], value=None, confidence=0.0, flag="conflict", candidates=candidates
                )
    page = entry.strips[0].page
    return FoundRow(
        cells, page, enclose([span_of(strip.tokens) for strip in entry.strips if strip.page == page])
    )


def _cell(lines: Sequence[list[Token]], type: str, convention: str) -> Found:
    if not lines:
        return Found()
    spans = [span_of(tokens) for tokens in lines]
    page = spans[0].line.page
    printed = " ".join(span.text for span in spans)
    found = Found(printed=printed, page=page, box=enclose([span for span in spans if span.line.page == page]))
    if not any(kind_of(text_of(tokens)) for tokens in lines) and (
        type != "text" or not printed.strip("-–— ")
    ):
        return found
    if not all(span.sure for span in spans):
        return replace(found, flag="doubtful")
    if type == "date" and in_doubt(printed):
        return replace(found, flag="ambiguous")
    try:
        return replace(found, value=parse_value(type, printed, convention), confidence=_CONFIDENCE)
    except AmbiguousValueError:
        return replace(found, flag="ambiguous")
    except InvalidValueError:
        return replace(found, flag="invalid")


def _in_reading_order(records: Sequence[Record], across: bool) -> list[Record]:
    """Order the rows of blocks side by side: down each block, page by page.

    The lesson, or the rows' own numbers, may show another order.
    """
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
