"""What the list's page draws: its rows, its headings, and its filters as they were understood."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q
from django.http import QueryDict
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from documents.fields.columns.addresses import bound_of, is_filter
from documents.fields.columns.asking import Asked
from documents.fields.columns.catalogue import Column
from documents.fields.columns.filtering import FROM, IS, SIDES, TO
from documents.fields.doctypes.business import values_by_document
from documents.fields.models import Value
from documents.fields.ranking import AMOUNT, TEXT
from documents.listing import MARKS, Mark
from documents.models import Document


class Cell(NamedTuple):
    label: str
    style: str
    value: Value | None
    link: str


class Row(NamedTuple):
    document: Document
    cells: list[Cell]
    marks: list[Mark]


class Heading(NamedTuple):
    label: str
    style: str
    sorted: str  # As aria-sort has it.
    address: str


class Chip(NamedTuple):
    """A filter in force, shown above the list."""

    text: str
    address: str  # Of the list without it.
    faulty: bool


class Bounds(NamedTuple):
    label: str
    inputs: list[tuple[str, str, str]]  # Each side's label, parameter and text.


def list_address(query: QueryDict, changes: dict[str, str | None] | None = None) -> str:
    changed = query.copy()
    for name, value in (changes or {}).items():
        changed.setlist(name, [] if value is None else [value])
    return reverse("documents") + f"?{changed.urlencode(safe='@')}".rstrip("?")


def rows_of(asked: Asked, documents: Sequence[Document]) -> list[Row]:
    values, listed = values_by_document(documents), Q(pk__in=[document.pk for document in documents])
    badges = [mark for mark in MARKS.values() if mark.tone]
    marked = [
        set(Document.objects.filter(listed, mark.fitting()).values_list("pk", flat=True)) for mark in badges
    ]
    columns, taxpayer = (
        [(column, _style(column)) for column in asked.columns],
        asked.catalogue.find("@taxpayer"),
    )
    rows = []
    for document in documents:
        own = values[document.pk]
        number = taxpayer.value_of(document, own)
        link = reverse("customer", args=[document.pk]) if number and not number.flag else ""
        cells = [
            Cell(
                one.label, style, one.value_of(document, own), link * (one.code in ("@customer", "@taxpayer"))
            )
            for one, style in columns
        ]
        rows.append(
            Row(document, cells, [m for m, ids in zip(badges, marked, strict=True) if document.pk in ids])
        )
    return rows


def headings(asked: Asked) -> list[Heading]:
    """The columns' headings, with their links: a click sorts up, a second down, and a third by arrival."""
    found, order = [], asked.order
    for column in asked.columns:
        state, then = "", column.code
        if order and order.column.is_like(column):
            state, then = ("descending", "") if order.descending else ("ascending", f"-{order.column.code}")
        found.append(
            Heading(column.label, _style(column), state, list_address(asked.query, {"sort": then or None}))
        )
    return found


def chips(asked: Asked) -> list[Chip]:
    names = [name for name in asked.query if is_filter(name) or name in asked.faults]
    return [
        Chip(_described(asked, name), list_address(asked.query, {name: None}), name in asked.faults)
        for name in sorted(names, key=lambda name: (bound_of(name) or ("", ""))[::-1])
    ]


def typed_bounds(asked: Asked) -> list[Bounds]:
    """The filters by value as they were typed, a line for each field."""
    labels = {
        bound[1]: asked.understood[name][0].label if name in asked.understood else bound[1]
        for name in asked.query
        if (bound := bound_of(name))
    }
    return [
        Bounds(
            label,
            [
                (side, f"{code}.{name}", in_own_words(asked.query.get(f"{code}.{name}", "")))
                for code, side in sides()
            ],
        )
        for name, label in labels.items()
    ]


def in_own_words(bound: str) -> str:
    """A bound with "today" in the reader's language: "today+30" becomes "hoje+30"."""
    return re.sub(r"^(today|hoje)(?= ?[-+ ] ?\d|$)", pgettext("a filter's bound", "today"), bound)


def sides() -> list[tuple[str, str]]:
    return list(zip(SIDES, (_("From"), _("Until"), _("Exactly")), strict=True))


def by_kind(columns: Iterable[Column]) -> list[Column]:
    """The columns, with one for each kind where templates give a field different types."""
    return [
        part for one in columns for part in (map(one.of_kind, one.kinds) if len(one.kinds) > 1 else [one])
    ]


def _style(column: Column) -> str:
    if column.kinds == [AMOUNT]:
        return "num nowrap"
    return "words" if TEXT in column.kinds and column.code != "@number" else "nowrap"


def _described(asked: Asked, name: str) -> str:
    typed = ", ".join(asked.query.getlist(name))[:100]
    if bound := bound_of(name):
        column, shown = asked.understood.get(name, (None, typed))
        wording = {
            FROM: _("%(field)s from %(value)s"),
            TO: _("%(field)s until %(value)s"),
            IS: "%(field)s: %(value)s",
        }
        return wording[bound[0]] % {"field": column.label if column else bound[1][:100], "value": shown[:100]}
    if name == "doubtful" and asked.doubtful:
        return _("Only values in doubt")
    if name == "unit_id":
        return f"{asked.form['unit'].label}: {asked.unit or typed}"
    if name == "mark" and asked.mark:
        return str(asked.mark.label)
    labels = {"q": _("Words"), "type": _("Document type"), "column": _("Columns"), "sort": _("Order")}
    label = labels.get(name) or (asked.form[name].label if name in asked.form.fields else name)
    value = asked.type if name == "type" else asked.form.cleaned_data.get(name)
    if name == "status":
        value = dict(asked.form.fields[name].choices).get(value)  # type: ignore[attr-defined]
    elif value and name.endswith(("_from", "_to")):
        value = date_format(value, "SHORT_DATE_FORMAT")  # type: ignore[arg-type]
    return f"{label}: {value or (asked.view.names.get(name, typed) if asked.view else typed)}"
