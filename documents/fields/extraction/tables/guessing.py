"""Find a table whose headings are worded anew, by the types of its columns."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from documents.fields.extraction.errors import InvalidValueError, NoAnchorError
from documents.fields.extraction.layout import Layout, Line, Page
from documents.fields.extraction.tables.learning import learn_table
from documents.fields.extraction.tables.results import Column, RowsNotFoundError
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.values import parse_value, readings

_FIRST_PAGES = 5


def guess_rules(pages: Mapping[int, Page], columns: Sequence[Column], convention: str) -> list[TableRule]:
    """Learn a rule from the longest run of lines with just these columns, in this order, if there is one.

    Nobody has taught that rule, so the rows that it reads may only be proposed.
    """
    if len(columns) < 2 or all(column.type == "text" for column in columns):
        return []
    first = {number: pages[number] for number in sorted(pages)[:_FIRST_PAGES]}
    grouped = groupby(Layout(first).lines, lambda line: _is_row(line, columns, convention or "br"))
    longest = max((list(lines) for are_rows, lines in grouped if are_rows), key=len, default=[])
    rows = [[cell.text for cell in line.cells] for line in longest[:2]]
    try:
        return [learn_table(first, columns, rows)] if len(rows) == 2 else []
    except (RowsNotFoundError, NoAnchorError):
        return []


def _is_row(line: Line, columns: Sequence[Column], convention: str) -> bool:
    if len(line.cells) != len(columns):
        return False
    for cell, column in zip(line.cells, columns, strict=True):
        try:
            parse_value(column.type, cell.text, convention)
        except InvalidValueError:
            return False
        if column.type == "text" and not cell.text.isdigit() and readings("money", cell.text):
            return False
    return True
