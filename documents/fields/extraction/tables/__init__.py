"""Learn a table from its first rows, and read every row of it from other documents. No Django."""

from documents.fields.extraction.tables.guessing import guess_rules
from documents.fields.extraction.tables.learning import learn_table
from documents.fields.extraction.tables.marking import headings_over, marked_rows
from documents.fields.extraction.tables.results import Column, FoundRow, FoundTable, RowsNotFoundError
from documents.fields.extraction.tables.rules import TableRule, narrow_table
from documents.fields.extraction.tables.verdict import read_table

__all__ = [
    "Column",
    "FoundRow",
    "FoundTable",
    "RowsNotFoundError",
    "TableRule",
    "guess_rules",
    "headings_over",
    "learn_table",
    "marked_rows",
    "narrow_table",
    "read_table",
]
