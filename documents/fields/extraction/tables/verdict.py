"""Apply a table's rules to a document, and say whether the rows can be trusted."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from documents.fields.extraction.errors import AmbiguousValueError, InvalidValueError
from documents.fields.extraction.layout import Page, enclose
from documents.fields.extraction.tables.ordering import in_reading_order
from documents.fields.extraction.tables.results import Column, FoundRow, FoundTable
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.scanning import Record, scan
from documents.fields.extraction.tables.tokens import Strip, Token, kind_of, read_strips, span_of, text_of
from documents.fields.extraction.values import parse_value
from documents.fields.extraction.verdict import Found

_CONFIDENCE = 0.95


def read_table(
    rules: Sequence[TableRule], pages: Mapping[int, Page], columns: Sequence[Column], convention: str = ""
) -> FoundTable:
    """The rows by the newest rule that leaves no doubt, or else by the newest that finds any."""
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
    records = in_reading_order(found.records, rule["across"])
    rows = [_row(record, columns, convention) for record in records]
    rows = [row for row in rows if any(cell.printed for cell in row.cells.values())]
    if not rows:
        return FoundTable(flag="missing")
    flags = {cell.flag for row in rows for cell in row.cells.values()}
    if found.doubtful or flags & {"missing", "conflict"} or _keys_elsewhere(records, pages):
        return FoundTable(rows, "doubtful")
    return FoundTable(rows, "invalid" if flags - {""} else "")


def _row(record: Record, columns: Sequence[Column], convention: str) -> FoundRow:
    entry = record.entry
    lanes = {lane.name: n for n, lane in enumerate(entry.lanes) if lane.name}
    cells = {}
    for name, type in columns:
        if name in lanes:
            cells[name] = _cell(entry.lines(lanes[name]), type, convention)
        elif name in record.tiered:
            cells[name] = _cell(entry.others.get(name, []), type, convention)
        else:
            cells[name] = Found(flag="missing")
    for name, twin in record.twins:
        if name in cells and name in lanes and entry.texts.get(twin) != entry.texts.get(lanes[name]):
            cells[name] = replace(cells[name], value=None, confidence=0.0, flag="conflict")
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
    try:
        return replace(found, value=parse_value(type, printed, convention), confidence=_CONFIDENCE)
    except AmbiguousValueError:
        return replace(found, flag="ambiguous")
    except InvalidValueError:
        return replace(found, flag="invalid")


def _keys_elsewhere(records: Sequence[Record], pages: dict[int, list[Strip]]) -> bool:
    """Whether the rows are told apart by a long code, and other such codes open cells outside them."""

    def shape(text: str) -> str:
        return re.sub(r"\d", "9", text)

    read = {token.text for record in records for strip in record.strips for token in strip.tokens}
    keys = [
        next(
            (text for n, text in entry.texts.items() if entry.lanes[n].name and entry.kinds.get(n) == "code"),
            "",
        )
        for entry in (record.entry for record in records)
    ]
    usual, count = Counter(map(shape, set(keys))).most_common(1)[0]
    if count < max(3, 0.8 * len(records)) or usual.count("9") < 5:
        return False
    openers = {group[0].text for strips in pages.values() for strip in strips for group in strip.groups()}
    return sum(shape(text) == usual for text in openers - read) > 1
