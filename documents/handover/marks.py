"""Marks: a digest of each thing that a document can export. They tell a correction from a mere re-read."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from decimal import Decimal

from core.models import Unit
from core.text import fold
from documents.fields.doctypes.models import NUMERIC
from documents.fields.models import Value
from documents.fields.tables.models import Grid
from documents.handover.readiness import Finding

FIELD, CELL = "field:", "cell:"
Marks = dict[str, str]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:24]


def meaning(type: str, value: str) -> str:
    """Return a value without the zeros that end its decimals, so that equal amounts compare equal."""
    if type in NUMERIC and "." in value:
        return f"{Decimal(value):f}".rstrip("0").rstrip(".")
    return value


def named_values(finding: Finding) -> dict[str, Value]:
    """A document's values by folded name. Its template's own field wins over one from another template."""
    return {fold(row.name): row for row in sorted(finding.values, key=lambda row: row.field_id or 0)}


def field_marks(finding: Finding) -> Marks:
    values = named_values(finding).items()
    return {FIELD + name: digest(meaning(row.type, row.value)) for name, row in values if row.value}


def table_source(table: str, column: str = "") -> str:
    """The name of the mark for a table's column or, without a column, for its number of rows."""
    return f"{CELL}{digest(fold(table))[:8]}:{fold(column)}"


def only_values(marks: Marks) -> Marks:
    return {source: mark for source, mark in marks.items() if source.startswith((FIELD, CELL))}


def marks_of(findings: Sequence[Finding]) -> dict[uuid.UUID, Marks]:
    """Compute each document's marks. Templates, types and units count by id, so renaming corrects nothing."""
    names = {finding.document.unit for finding in findings} - {""}
    units = dict(Unit.objects.filter(name__in=names).values_list("name", "pk"))
    marks = {}
    for finding in findings:
        document = finding.document
        details = {
            "template": document.template_class_id,
            "issuer": finding.issuer_id,
            "type": finding.type_id,
            "unit": units.get(document.unit),
            "file": document.filename,
            "external_id": document.external_id,
            "date": document.date,
        }
        marks[document.pk] = {name: digest(value) for name, value in details.items() if value}
        marks[document.pk] |= field_marks(finding)
    classified = [finding.document.pk for finding in findings if finding.issuer_id]
    for grid in Grid.objects.filter(document__in=classified, row_count__gt=0).iterator(chunk_size=20):
        own = marks[grid.document_id]
        own[table_source(grid.name)] = str(grid.row_count)
        for column in grid.columns:
            cells = [meaning(column["type"], cell.value) for cell in grid.column(column["name"])]
            if any(cells):
                own[table_source(grid.name, column["name"])] = digest(cells)
    return marks
