"""Describing a hold's people and searches in the reader's language."""

from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from documents.forms import FilterForm
from documents.retention.custody.matching import Search
from documents.retention.custody.models import Hold


class Described(NamedTuple):
    id: int
    person: str
    text: str
    broken: bool


def described(hold: Hold) -> list[Described]:
    found = [Search(criterion) for criterion in hold.criteria.all()]
    return [Described(one.criterion.pk, one.criterion.person, _text(one), one.broken) for one in found]


def _text(search: Search) -> str:
    criterion, filters, fields = search.criterion, search.filters, FilterForm.base_fields
    if criterion.person:
        order = _("in any order")
        return f"{criterion.person} ({order})" if criterion.any_order else criterion.person
    statuses = dict(fields["status"].choices)  # type: ignore[attr-defined]
    shown = [
        (_("Words"), filters.get("q")),
        (fields["status"].label, "status" in filters and statuses.get(filters["status"], filters["status"])),
        (fields["template"].label, search.template or filters.get("path")),
        (fields["unit"].label, filters.get("unit")),
        (_("External id"), filters.get("external_id")),
        *((fields[key].label, date_format(day, "SHORT_DATE_FORMAT")) for key, day in search.days.items()),
    ]
    return " · ".join(f"{label}: {value}" for label, value in shown if value) or _("Every document")
