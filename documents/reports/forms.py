"""The forms of the reports' filters."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from documents.forms import DayField
from documents.reports.period import Period
from models_registry.models import TemplateClass


class PeriodForm(forms.Form):
    since = DayField(label=_("From"), required=False)
    until = DayField(label=_("Until"), required=False)

    def clean(self) -> dict[str, Any]:
        period = self.period()
        if period.since and period.until and period.since > period.until:
            self.add_error("until", _("The last day comes before the first."))
        return self.cleaned_data

    def period(self) -> Period:
        return Period(self.cleaned_data.get("since"), self.cleaned_data.get("until"))


class MatrixForm(PeriodForm):
    level = forms.IntegerField(label=_("Level"), required=False, min_value=1)
    branch = forms.ModelChoiceField(TemplateClass.objects.all(), label=_("Branch"), required=False)
    mistakes = forms.BooleanField(required=False)
