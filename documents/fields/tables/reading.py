"""Reading a table's rows from a document's pages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from core.text import fold, storable
from documents.fields.extraction import Found
from documents.fields.extraction import tables as extraction
from documents.fields.tables.models import LONGEST_CELL, MOST_PAGES, MOST_ROWS, Cell, Column, Row, Table
from documents.models import Document
from documents.storage.positions import PageWords, pages_words, why_unread

BORROWED: list[Callable[[Table], Iterable[Table]]] = []
"""From the layers above: whose rules may read a table that has none of its own, likeliest first."""

MOST_LENDERS = 5
PAGES_A_CALL = 20  # The reader's time limit is for one call.

Pages = Mapping[int, PageWords]


class Reading(NamedTuple):
    rows: list[Row]
    flag: str


def words_of(document: Document, numbers: Sequence[int], wait: float = 0) -> dict[int, PageWords]:
    """The words of these pages, read a few pages at a time. Raises UnreadableError."""
    pages: dict[int, PageWords] = {}
    for start in range(0, len(numbers), PAGES_A_CALL):
        pages |= pages_words(document, numbers[start : start + PAGES_A_CALL], wait=wait)
    return pages


def pages_to_read(document: Document) -> range:
    return range(1, min(document.page_count, MOST_PAGES) + 1)


def teachers_of(table: Table) -> list[Table]:
    """The tables by whose rules this one is read: itself if it has any, or else its lenders."""
    if table.rules.exists():
        return [table]
    return [lender for lend in BORROWED for lender in lend(table)][:MOST_LENDERS]


def read_rows(table: Table, teachers: Sequence[Table], pages: Pages, document: Document) -> Reading:
    """Read the rows by each teacher's rules, and keep the best. Rows by borrowed rules are only proposed."""
    readings = [
        read_by([rule.content for rule in teacher.rules.all()], teacher, table, pages) for teacher in teachers
    ]
    rows, flag = max(readings, key=_merit, default=Reading([], "missing"))
    if not rows and teachers and list(teachers) != [table]:  # The headings may be worded anew.
        guessed = extraction.guess_rules(pages, as_columns(table.columns), table.convention)
        rows, flag = read_by(guessed, table, table, pages)
    if (unread := why_unread(pages)) and (flag or document.scanned):
        return Reading(rows, unread)
    if document.page_count > MOST_PAGES or flag == "too_long":
        return Reading(rows, "too_long")
    return Reading(rows, "proposed" if rows and list(teachers) != [table] else flag)


def read_by(rules: Sequence[extraction.TableRule], teacher: Table, table: Table, pages: Pages) -> Reading:
    """Read the rows by one teacher's rules. The cells of a column that the teacher lacks are flagged."""
    if not rules:
        return Reading([], "missing")
    convention = table.convention or teacher.convention
    found = extraction.read_table(rules, pages, as_columns(teacher.columns), convention)
    theirs = {(fold(column["name"]), column["type"]): column["name"] for column in teacher.columns}
    names = [theirs.get((fold(column["name"]), column["type"])) for column in table.columns]
    rows: list[Row] = [
        {
            "cells": [list(_cell(row.cells.get(name)) if name else Cell(flag="missing")) for name in names],
            "page": row.page,
            "box": shares(row.box, pages[row.page]),
        }
        for row in found.rows[:MOST_ROWS]
    ]
    if len(found.rows) > MOST_ROWS:
        return Reading(rows, "too_long")
    doubtful = any(flag for row in rows for _value, _printed, flag in row["cells"])
    return Reading(rows, found.flag or ("invalid" if doubtful else ""))


def as_columns(columns: Sequence[Column]) -> list[extraction.Column]:
    return [extraction.Column(column["name"], column["type"]) for column in columns]


def shares(box: Sequence[float], page: PageWords) -> list[float]:
    return [round(edge / size, 4) for edge, size in zip(box, (page.width, page.height) * 2, strict=True)]


def _cell(found: Found | None) -> Cell:
    if found is None:
        return Cell()
    if len(found.printed) > LONGEST_CELL:
        return Cell(printed=storable(found.printed[:LONGEST_CELL]), flag="too_long")
    return Cell(storable(found.value or ""), storable(found.printed), found.flag)


def _merit(reading: Reading) -> int:
    """The number of cells with a value, less that of flagged ones."""
    return sum(bool(value) - bool(flag) for row in reading.rows for value, _printed, flag in row["cells"])
