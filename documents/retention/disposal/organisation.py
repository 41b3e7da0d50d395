"""Editing the organisation's details that the disposal papers print."""

from typing import TYPE_CHECKING

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.access import require_every_unit
from core.audit import Action
from core.models import User
from documents.retention.disposal.models import Organisation

CHANGED = Action("organisation_changed", _("Changed the organisation's details"))

if TYPE_CHECKING:
    _Form = forms.ModelForm[Organisation]
else:
    _Form = forms.ModelForm


class OrganisationForm(_Form):
    class Meta:
        model = Organisation
        fields = ["name", "unit", "city", "committee", "signers", "gazette", "notice_by_default", "wait_days"]
        widgets = {"signers": forms.Textarea({"rows": 4})}
        help_texts = {
            "signers": _("One on each line: the name, a semicolon, then the title."),
            "wait_days": _("Calendar days, counted from the day after publication."),
        }


@transaction.atomic
def save_organisation(form: OrganisationForm, *, by: User) -> None:
    require_every_unit(by)
    saved = form.save()
    if form.changed_data:
        CHANGED.record(by, fields=form.changed_data, days=saved.wait_days)
