"""A document's values as the screen shows them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst

from documents.fields.jobs import fields_of
from documents.fields.models import Field, Value
from documents.fields.values import SEEN, values_of
from documents.fields.writing import as_written, shares_of
from documents.models import Document

MOST_CANDIDATES = 9  # One for each digit.
ACRONYMS = {"cep", "cnpj", "cpf", "iof", "nf", "rg", "susep", "uf"}


@dataclass(frozen=True)
class Reading:
    """A value, or a candidate for one, and where it is printed."""

    row: "Row"
    columns: Mapping[str, Any]

    @property
    def shown(self) -> str:
        convention = self.row.field.convention if self.row.field else ""
        return as_written(self.row.type, self.columns["value"], convention, self.columns["printed"])

    @property
    def place(self) -> str:
        """The page's number, and then the box in fractions of the page."""
        shares = shares_of(self.columns["box"], self.columns["page_size"])
        return shares and f"{self.columns['page']} {shares}"

    @property
    def mark(self) -> str:
        return _mark(self.columns["value"], self.place)


@dataclass(frozen=True)
class Row:
    name: str
    type: str
    field: Field | None  # None for a person's value that has outlived its template.
    value: Value | None  # None until it has been extracted.

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def candidates(self) -> list[Reading]:
        offered = self.value.candidates if self.value and self.value.flag else []
        return [Reading(self, columns) for columns in offered if columns["value"]][:MOST_CANDIDATES]

    @property
    def proposal(self) -> Reading | None:
        proposed = self.value is not None and self.value.flag == "proposed"
        return next(iter(self.candidates), None) if proposed else None

    @property
    def reading(self) -> Reading:
        """The value that is filled in, which an approval accepts."""
        return self.proposal or Reading(self, vars(self.value or Value()))

    @property
    def is_open(self) -> bool:
        """Whether it needs an answer before the document can be approved."""
        return self.value is None or (bool(self.value.flag) and self.proposal is None)

    @property
    def is_outdated(self) -> bool:
        if self.value is None or self.field is None:
            return self.value is None
        return not self.value.by_person and self.value.revision != self.field.revision

    @property
    def mark(self) -> str:
        """A digest of what a person sees of the value. The page sends it back, so that a change shows."""
        return _mark(self.name, self.reading.columns["value"], self.is_open)


def label_of(name: str) -> str:
    words = (word.upper() if word in ACRONYMS else word for word in name.replace("_", " ").split())
    return str(capfirst(" ".join(words)))


def rows_of(document: Document) -> list[Row]:
    values = {row.name: row for row in values_of(document)}
    own = []
    for field in fields_of(document):
        value = values.pop(field.name, None)
        own.append(Row(field.name, (value or field).type, field, value))
    return [*own, *(Row(row.name, row.type, None, row) for row in values.values())]


def other_marks(document: Document) -> set[str]:
    """The marks of what an approval covers besides the values: tables and failed sums."""
    return {mark for marks in SEEN for mark in marks(document)}


def _mark(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
