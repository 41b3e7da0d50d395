"""What a profile's columns can hold."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.text import fold
from documents.fields.doctypes.models import TABLE, Member, Typing
from documents.fields.models import Field
from documents.fields.tables.models import Table
from documents.handover.marks import CELL, FIELD, table_source
from documents.handover.models import Column, Profile

MOST_COLUMNS = 250

DETAILS = {
    "change": _("New or corrected"),
    "issuer": _("Issuer"),
    "type": _("Document type"),
    "template": _("Template"),
    "file": _("File"),
    "id": _("Document id"),
    "external_id": _("External id"),
    "unit": _("Unit"),
    "date": _("Document date"),
    "uploaded_at": _("Uploaded"),
    "sender": _("Sender of the message"),
    "subject": _("Subject of the message"),
    "row": pgettext_lazy("a column", "Row number"),
}


def field_sources(profile: Profile) -> dict[str, str]:
    """The fields of the profile's type, or of all, with their names as typed."""
    members, fields = Member.objects.filter(removed=False).exclude(type=TABLE), Field.objects.all()
    if not profile.every_type:
        members = members.filter(document_type=profile.document_type_id)
        fields = fields.filter(template_class__in=_templates(profile))
    sources: dict[str, str] = {}
    for rows in (members, fields.order_by("name").distinct()):
        for name in rows.values_list("name", flat=True):
            sources.setdefault(FIELD + fold(name), name)
    return sources


def table_sources(profile: Profile) -> dict[str, dict[str, str]]:
    """The columns of each table that the profile could follow, by the table's name."""
    tables = Table.objects.all()
    tables = tables if profile.every_type else tables.filter(template_class__in=_templates(profile))
    names: dict[str, str] = {}
    found: dict[str, dict[str, str]] = {}
    for name, columns in tables.values_list("name", "columns"):
        own = found.setdefault(names.setdefault(fold(name), name), {})
        for column in columns:
            own.setdefault(CELL + fold(column["name"]), column["name"])
    return found


def cell_sources(profile: Profile) -> dict[str, str]:
    tables = table_sources(profile) if profile.table else {}
    return next((own for name, own in tables.items() if fold(name) == fold(profile.table)), {})


def all_sources(profile: Profile) -> dict[str, str]:
    details = {source: str(title) for source, title in DETAILS.items() if source != "row" or profile.table}
    return field_sources(profile) | cell_sources(profile) | details


def usual_columns(profile: Profile) -> list[Column]:
    titles = all_sources(profile)
    values = [source for source in titles if source not in DETAILS][: MOST_COLUMNS - 5]
    sources = ["change", "issuer", *["type"] * profile.every_type, *values, "file", "id"]
    return with_titles([], {source: titles[source] for source in sources})


def grown_columns(profile: Profile, fields: dict[str, str]) -> list[Column]:
    """The profile's columns, followed by the fields that have been taught since they were set."""
    known = {*profile.offered, *(column["source"] for column in profile.columns)}
    new = {source: name for source, name in fields.items() if profile.grows and source not in known}
    return with_titles(profile.columns, new)[:MOST_COLUMNS]


def with_titles(columns: list[Column], more: dict[str, str]) -> list[Column]:
    """Add columns, numbering a title that is taken."""
    columns, taken = [*columns], {fold(column["title"]) for column in columns}
    for source, name in more.items():
        title, number = name, 1
        while fold(title) in taken:
            number += 1
            title = f"{name} ({number})"
        taken.add(fold(title))
        columns.append({"source": source, "title": title})
    return columns


def watched_source(profile: Profile, source: str) -> str:
    """The name of the mark that shows whether a column's value has changed."""
    return table_source(profile.table, source.removeprefix(CELL)) if source.startswith(CELL) else source


def _templates(profile: Profile) -> list[int]:
    typings = Typing.objects.filter(document_type=profile.document_type_id or 0)
    return list(typings.values_list("template_class", flat=True))
