"""Reading CSV and workbooks as people and old systems save them. Bad files raise RefusedError."""

from core.tables.packing import MAX_BYTES, MAX_SMALL_BYTES, unpacked
from core.tables.sheets import Sheet, read_sheets, with_remarks
from core.tables.table import Row, Table, cell_fault, name_key, read_table
from core.workbooks.grid import SPANNED

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
"""For a file picker or a search by name. The content decides the format."""

__all__ = [
    "EXTENSIONS",
    "MAX_BYTES",
    "MAX_SMALL_BYTES",
    "SPANNED",
    "Row",
    "Sheet",
    "Table",
    "cell_fault",
    "name_key",
    "read_sheets",
    "read_table",
    "unpacked",
    "with_remarks",
]
