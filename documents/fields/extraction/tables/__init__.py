"""Learn a table from its first rows, and read every row of it from other documents. No Django.

A strip is a line of a page, and a token is a word in it. A lane is a printed column, taught or not, and a
block is one set of lanes; a table may print several side by side. An entry is a strip cut into lanes. A
record is a row: its main line, the lines that its cells wrap onto, and its tiers, which are further lines
with lanes of their own.

Read in this order:
  results, rules              what is asked, what comes back, and what a rule holds
  tokens, lanes, entries      from lines to cells
  headings, blocks            the headings, and the lanes under them on a page
  records, totals, selecting  from lines to rows
  scanning, strays, verdict   reading a whole document
  locating, drafts, learning  from typed rows to a rule
  marking, guessing           rows that a person points at; a table that nobody has taught

docs/methods/table-extraction.md explains the method.
"""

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
