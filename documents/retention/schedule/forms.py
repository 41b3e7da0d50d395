"""The form that creates or changes a rule."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from documents.retention.models import Destination, Edition, Rule
from documents.retention.schedule.columns import LABELS
from documents.retention.schedule.editing import FIELDS, values_of
from documents.retention.schedule.exporting import period_text
from documents.retention.schedule.periods import MAX_EVENT_LENGTH, PeriodError, parse_phase
from documents.retention.schedule.rows import MAX_CODE, MAX_SUBJECT, clean_text

PHASES = ("current", "intermediate")


def _optional(name: str, **options: Any) -> forms.CharField:
    return forms.CharField(label=LABELS[name], required=False, **options)


class RuleForm(forms.Form):
    code = forms.CharField(label=LABELS["code"], max_length=MAX_CODE)
    parent = _optional("parent", help_text=_("Empty for a rule at the top."))
    subject = forms.CharField(label=LABELS["subject"], max_length=MAX_SUBJECT)
    current = _optional("current", help_text=_("Such as “5 years”, “18 months” or “while in force”."))
    current_event = _optional(
        "current_event",
        max_length=MAX_EVENT_LENGTH,
        help_text=_("It starts the period. With no period, it ends the phase."),
    )
    intermediate = _optional("intermediate", help_text=_("Empty if there is none."))
    intermediate_event = _optional("intermediate_event", max_length=MAX_EVENT_LENGTH)
    destination = forms.ChoiceField(
        label=LABELS["destination"], choices=[("", _("Not set")), *Destination.choices], required=False
    )
    suspended_by_holds = forms.BooleanField(
        label=LABELS["suspended"],
        required=False,
        help_text=_("The days that a record spends under a legal hold do not count in either phase."),
    )
    notes = _optional("notes", widget=forms.Textarea({"rows": 3}))
    scope_note = _optional(
        "scope_note",
        widget=forms.Textarea({"rows": 4}),
        help_text=_("What belongs here, in the documents’ own words. Searches and suggestions use it."),
    )
    heading = forms.BooleanField(
        label=LABELS["heading"], required=False, help_text=_("It groups rules and cannot be chosen.")
    )
    to_complete = forms.BooleanField(
        label=LABELS["to_complete"],
        required=False,
        help_text=_("While this is ticked, the rule cannot lead to disposal."),
    )
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, edition: Edition, rule: Rule | None = None) -> None:
        self.edition = edition
        initial = {}
        if rule:
            initial = values_of(rule) | {"seen": rule.changes.count()}
            initial["parent"] = rule.parent.code if rule.parent else ""
            initial |= {phase: period_text(initial[f"{phase}_months"]) for phase in PHASES}
        super().__init__(data, initial=initial, label_suffix="")

    def clean(self) -> None:
        data = self.cleaned_data
        data |= {name: clean_text(data.get(name, "")) for name in ("notes", "scope_note")}
        for name in ("code", "subject"):
            if name in data:
                data[name] = " ".join(clean_text(data[name]).split())
                if not data[name]:
                    self.add_error(name, self.fields[name].error_messages["required"])
        data["parent_id"] = None
        if code := data.get("parent"):
            data["parent_id"] = self.edition.rules.filter(code=code).values_list("pk", flat=True).first()
            if not data["parent_id"]:
                self.add_error("parent", _("This edition has no rule with that code."))
        for phase in PHASES:
            try:
                period = parse_phase(data.get(phase, ""), data.get(f"{phase}_event", ""))
                data[f"{phase}_months"], data[f"{phase}_event"] = period
            except PeriodError as error:
                self.add_error(phase, error.message)

    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in FIELDS}
