"""Reading CSV, gzipped CSV and XLSX as people and old systems save them. Bad files raise RefusedError."""

from core.tables.packing import MAX_BYTES, MAX_SMALL_BYTES, unpacked
from core.tables.sheets import Sheet, read_sheets
from core.tables.table import Row, Table, name_key, read_table

__all__ = [
    "MAX_BYTES",
    "MAX_SMALL_BYTES",
    "Row",
    "Sheet",
    "Table",
    "name_key",
    "read_sheets",
    "read_table",
    "unpacked",
]
