"""The forms of the list's filters, of a reviewer's choice of class, and of a document's details."""

import datetime
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.dates import parse_date, parse_days
from core.errors import RefusedError
from documents.fulltext.words import MOST_TERMS, parse_query
from documents.intake import Details
from documents.listing import LOCKED, NO_UNIT, UNINDEXED, WAITING
from documents.models import Status
from documents.reviewing.choices import LITERALLY, typed_choices
from models_registry.classes import LiteralPath
from models_registry.models import TemplateClass


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"})

    def to_python(self, value: str | None) -> object:  # type: ignore[override]
        try:
            return parse_date(value or "")
        except RefusedError as error:
            raise forms.ValidationError(error.message) from error


class EdgeField(forms.Field):
    """One end of a span of days, which may be a month or be counted from today."""

    today: datetime.date

    def __init__(self, label: Any, *, last: bool = False) -> None:
        super().__init__(label=label, required=False, widget=forms.TextInput({"placeholder": "31/12/2026"}))
        self.last = last

    def to_python(self, value: str | None) -> datetime.date | None:
        try:
            return parse_days(value, self.today)[self.last] if value and value.strip() else None
        except RefusedError as error:
            raise forms.ValidationError(error.message) from error


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Words"), required=False, max_length=255)
    status = forms.ChoiceField(
        label=_("Status"),
        required=False,
        choices=[
            ("", _("Any")),
            (WAITING, _("Waiting for a person")),
            *Status.choices,
            (LOCKED, _("Waiting for a password")),
            (UNINDEXED, _("Not fully indexed")),
            (NO_UNIT, _("Without a unit")),
        ],
    )
    template = forms.ModelChoiceField(
        TemplateClass.objects.all(), label=_("Template"), required=False, empty_label=_("Any")
    )
    unit = forms.CharField(label=_("Unit"), required=False, max_length=200)
    date_from = EdgeField(_("Dated from"))
    date_to = EdgeField(_("Dated until"), last=True)
    uploaded_from = EdgeField(_("Uploaded from"))
    uploaded_to = EdgeField(_("Uploaded until"), last=True)

    def __init__(self, *args: Any, today: datetime.date | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            if isinstance(field, EdgeField):
                field.today = today or timezone.localdate()

    def clean_q(self) -> str:
        query: str = self.cleaned_data["q"]
        terms = parse_query(query)
        if query and not terms:
            raise forms.ValidationError(_("Type at least one letter or digit."))
        if len(terms) > MOST_TERMS:
            message = _("Search for at most %(limit)d words, or put a passage in quotation marks.")
            raise forms.ValidationError(message % {"limit": MOST_TERMS})
        return query

    def date_fields(self) -> list[forms.BoundField]:
        return [field for field in self if isinstance(field.field, EdgeField)]


class ChoiceForm(forms.Form):
    """A class as the review desk posts it."""

    choice = forms.CharField(required=False)
    # The page's script leaves the search box out. Where it has not run, the mark is older than the text.
    q = forms.CharField(required=False)

    def clean(self) -> None:
        choice, text = (self.cleaned_data.get(name, "") for name in ("choice", "q"))
        if text and choice not in (typed := typed_choices(text)).paths:
            choice = typed.marked
        if not choice:
            self.add_error("choice", _("Choose a template, or type a new one."))
        else:
            self.cleaned_data["choice"] = LiteralPath(choice) if choice.startswith(LITERALLY) else choice


class DecisionForm(ChoiceForm):
    version = forms.IntegerField(min_value=1, max_value=2**31 - 1)


def posted_details(data: QueryDict) -> Details:
    """Read a document's details from a posted form. Raises RefusedError for an invalid date."""
    return Details(
        source_path=data.get("source_path", ""),
        external_id=data.get("external_id", ""),
        unit=data.get("unit", ""),
        date=parse_date(data.get("date", "")),
        process=data.get("process", ""),
    )
