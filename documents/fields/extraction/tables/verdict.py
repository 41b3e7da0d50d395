from collections.abc import Mapping, Sequence

from documents.fields.extraction.layout import Layout, Page, enclose
from documents.fields.extraction.tables.results import Column, FoundRow, FoundTable
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.values import parse_value
from documents.fields.extraction.verdict import Found


def read_table(
    rules: Sequence[TableRule], pages: Mapping[int, Page], columns: Sequence[Column], convention: str = ""
) -> FoundTable:
    rows = []
    for line in Layout(pages).lines:
        if rules and len(line.cells) == rules[-1]["count"]:
            cells = {column.name: Found() for column in columns}
            try:
                for name, type in columns:
                    if name in rules[-1]["places"]:
                        span = line.cells[rules[-1]["places"][name]]
                        value = parse_value(type, span.text, convention)
                        cells[name] = Found(value, span.text, 0.9, line.page, enclose([span]))
            except ValueError:
                continue
            rows.append(FoundRow(cells, line.page, enclose(line.cells)))
    return FoundTable(rows, "" if rows else "missing")
