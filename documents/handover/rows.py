"""A document's rows in an export, and the file that they make."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.utils import timezone, translation

from core.exports import Style, table_response
from core.text import fold
from documents.fields.doctypes.models import DocumentType
from documents.fields.extraction.values import written
from documents.fields.models import Type
from documents.fields.reports import typed_cell
from documents.fields.tables.models import Cell, Grid
from documents.handover.marks import CELL, FIELD, named_values
from documents.handover.models import Entry, Export, Handed, Profile
from documents.handover.readiness import Finding
from documents.mail.models import Attachment

MOMENT = "moment"
# Such a cell holds an attachment's id, so that an erased message leaves nothing in the history.
_HEADING = ("sender", "subject")
_PUNCTUATED = (Type.CPF_CNPJ, Type.CEP)

Cells = dict[str, tuple[str, str]]
"""A type and a value in normal form, by source."""


class Rows:
    """Lays out some ready documents as a profile asks."""

    def __init__(self, profile: Profile, findings: Sequence[Finding]) -> None:
        self.profile = profile
        types = DocumentType.objects.filter(pk__in={finding.type_id for finding in findings})
        self.types = dict(types.values_list("pk", "name"))
        self.grids = {grid.document_id: grid for grid in grids_for(profile, findings, with_rows=True)}
        arrivals = _arrivals([finding.document.pk for finding in findings])
        self.arrivals = dict(arrivals.order_by("-pk").values_list("document", "pk"))  # The first of each.
        with translation.override(profile.language):
            self.stages = {stage.value: str(stage.label) for stage in Entry.DUE}

    def of(self, finding: Finding, stage: str) -> list[list[tuple[str, str]]]:
        """Build a document's rows: one for each row of the profile's table, and at least one."""
        cells = self._details(finding, stage)
        cells |= {FIELD + name: (row.type, row.value) for name, row in named_values(finding).items()}
        grid = self.grids.get(finding.document.pk)
        lines = [cells | line for line in _lines(grid)] if grid and grid.rows else [cells]
        sources = [column["source"] for column in self.profile.columns]
        return [[self._written(*line.get(source, ("", ""))) for source in sources] for line in lines]

    def _details(self, finding: Finding, stage: str) -> Cells:
        document = finding.document
        template = document.template_class.full_name if document.template_class else ""
        texts = {
            "change": self.stages[stage],
            "issuer": template.partition(" / ")[0],
            "type": self.types.get(finding.type_id or 0, ""),
            "template": template,
            "file": document.filename,
            "id": str(document.pk),
            "external_id": document.external_id,
            "unit": document.unit,
        }
        return {source: ("", text) for source, text in texts.items()} | {
            **{source: (source, str(self.arrivals.get(document.pk, ""))) for source in _HEADING},
            "date": (Type.DATE, document.date.isoformat() if document.date else ""),
            "uploaded_at": (MOMENT, timezone.make_naive(document.uploaded_at).isoformat(timespec="seconds")),
        }

    def _written(self, type: str, value: str) -> tuple[str, str]:
        return type, written(type, value) if self.profile.punctuated and type in _PUNCTUATED else value


def grids_for(profile: Profile, findings: Sequence[Finding], *, with_rows: bool = False) -> list[Grid]:
    if not profile.table:
        return []
    grids = Grid.objects.filter(document__in=[finding.document.pk for finding in findings])
    own = [
        grid for grid in grids.only("document", "name", "row_count") if fold(grid.name) == fold(profile.table)
    ]
    return list(grids.filter(pk__in=[grid.pk for grid in own])) if with_rows else own


def _lines(grid: Grid) -> Iterator[Cells]:
    for number, row in enumerate(grid.rows, 1):
        pairs = zip(grid.columns, row["cells"], strict=True)
        cells = {CELL + fold(column["name"]): (column["type"], Cell(*cell).value) for column, cell in pairs}
        yield cells | {"row": (Type.NUMBER, str(number))}


def _arrivals(documents: Iterable[Any]) -> QuerySet[Attachment]:
    """The documents' attachment rows whose message heading every reader of the document may see."""
    return Attachment.objects.filter(document__in=documents, keeps_heading=True)


def export_response(export: Export, handed: QuerySet[Handed]) -> HttpResponseBase:
    arrivals = _arrivals(handed.values("document")).values("pk", *(f"message__{name}" for name in _HEADING))
    headings = {str(row["pk"]): row for row in arrivals}

    def cell(type: str, value: str) -> object:
        if type in _HEADING:
            return headings.get(value, {}).get(f"message__{type}")
        return datetime.datetime.fromisoformat(value) if type == MOMENT else typed_cell(type, value)

    stored = handed.order_by("pk").values_list("rows", flat=True).iterator(chunk_size=50)
    rows = ([cell(*pair) for pair in row] for own in stored for row in own)
    name = f"{export.name} {timezone.localtime(export.created_at):%Y-%m-%d %H%M%S}"
    return table_response(name, export.header, rows, export.format, style=Style(**export.style), whole=True)
