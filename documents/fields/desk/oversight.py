"""The settings that say when a person looks at values: the threshold, and the share of spot checks."""

from decimal import Decimal

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.jobs import Claim, JobKind
from core.models import User
from documents.fields.desk.models import SpotCheck
from documents.fields.jobs import PRIORITY, extract_again
from documents.fields.models import Field, oversight

CHANGED = Action("value_oversight_set", _("Changed when values are asked and checked"))

BATCH = 100


class OversightForm(forms.Form):
    threshold = forms.DecimalField(
        label=_("Ask a person below this confidence, in percent"),
        help_text=_("A change reads every document's values again. People's answers stay."),
        min_value=Decimal(0),
        max_value=Decimal(100),
        decimal_places=1,
    )
    share = forms.DecimalField(
        label=_("Spot checks, as a percentage of the documents whose values were all accepted"),
        help_text=_("Drawn by lot and sent to review. With 0, the live error rate is no longer measured."),
        min_value=Decimal(0),
        max_value=Decimal(100),
        decimal_places=2,
    )


@transaction.atomic
def set_oversight(threshold: float, checked_share: float, *, by: User | None) -> None:
    row = oversight()
    if threshold != row.threshold:
        REREAD.enqueue(0)
    row.threshold, row.checked_share = threshold, checked_share
    row.save()
    SpotCheck.objects.filter(checked_at=None, lot__gte=checked_share).delete()
    CHANGED.record(by, threshold=threshold, checked_share=checked_share)


def _reread(claim: Claim) -> None:
    with claim.completing():
        batch = list(Field.objects.select_for_update().filter(pk__gt=int(claim.subject))[:BATCH])
        for field in batch:
            extract_again(field)
        if len(batch) == BATCH:
            REREAD.enqueue(batch[-1].pk)


REREAD = JobKind("reread_fields", _("Apply a new threshold to every field"), _reread, priority=PRIORITY)
