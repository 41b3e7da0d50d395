"""The forms that confirm records and filter their list."""

import uuid
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.models import User
from documents.access import visible
from documents.retention.decisions import Seen
from documents.retention.models import Record, Rule, Source
from documents.retention.records import needs_rule
from models_registry.classes import within
from models_registry.models import TemplateClass

MOST_AT_ONCE = 500


class SeenField(forms.Field):
    """Records as "id:version:suggested rule", so that a decision applies to what was on the screen.

    A fourth part says that the suggestion was `doubted`, or the record `unseen`.
    """

    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": _("Select at least one record.")}

    def to_python(self, value: Any) -> list[Seen]:
        try:
            parts = [text.split(":") for text in value[:MOST_AT_ONCE]]
            return [
                Seen(
                    uuid.UUID(pk),
                    int(version),
                    int(rule) if rule else None,
                    "doubted" in how,
                    "unseen" in how,
                )
                for pk, version, rule, *how in parts
            ]
        except ValueError:
            raise forms.ValidationError(self.error_messages["required"]) from None


class DecisionForm(forms.Form):
    seen = SeenField()
    choice = forms.ModelChoiceField(Rule.objects.all(), required=False)
    reason = forms.CharField(required=False)
    for_class = forms.ModelChoiceField(TemplateClass.objects.all(), required=False)


class RecordFilter(forms.Form):
    state = forms.ChoiceField(
        label=_("State"),
        required=False,
        choices=[("", _("Waiting")), ("confirmed", _("Confirmed")), ("all", _("All"))],
    )
    rule = forms.ModelChoiceField(Rule.objects.none(), label=_("Rule"), required=False)
    source = forms.ChoiceField(label=_("Suggested by"), required=False, choices=[("", "—"), *Source.choices])
    template = forms.ModelChoiceField(TemplateClass.objects.all(), label=_("Template"), required=False)
    likeness = forms.ChoiceField(
        label=_("Text"),
        required=False,
        choices=[("", "—"), ("known", _("Like decided ones")), ("new", _("Unlike anything decided"))],
    )
    confidence = forms.IntegerField(
        label=_("Confidence from (%)"), required=False, min_value=0, max_value=100
    )

    def __init__(self, *args: Any, viewer: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.own = visible(viewer, Record.objects)
        in_use = Exists(self.own.filter(rule=OuterRef("pk"))) | Exists(
            self.own.filter(suggested=OuterRef("pk"))
        )
        self.fields["rule"].queryset = Rule.objects.filter(in_use)  # type: ignore[attr-defined]

    def records(self) -> QuerySet[Record]:
        if not self.is_valid():
            return self.own.none()
        wanted, found = self.cleaned_data, self.own.filter(document__binned_at=None)
        if wanted["state"] != "all":
            found = found.filter(Q(rule__isnull=False) if wanted["state"] == "confirmed" else needs_rule())
        if rule := wanted["rule"]:
            found = found.filter(Q(rule=rule) | Q(rule=None, suggested=rule))
        if wanted["source"]:
            found = found.filter(source=wanted["source"])
        if wanted["likeness"]:
            found = found.filter(rule=None, unfamiliar=wanted["likeness"] == "new")
        if wanted["template"]:
            found = found.filter(within(wanted["template"], "document__template_class"))
        if wanted["confidence"]:
            found = found.filter(confidence__gte=wanted["confidence"] / 100)
        return found.select_related("document__custody", "rule", "suggested").order_by("created_at", "pk")
