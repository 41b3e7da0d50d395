"""An exception to the rule for one record."""

import datetime

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.models import User
from documents.models import Document
from documents.retention.custody.dossiers import locked_custody
from documents.retention.custody.events import checked_date
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import date_by_rule, reschedule, with_dossiers
from documents.retention.disposal.models import Item
from documents.retention.models import Rule

OVERRIDDEN = Action("period_overridden", gettext_lazy("Overrode a record's period"))
REMOVED = Action("override_removed", gettext_lazy("Removed an override"))


@transaction.atomic
def override_period(
    document: Document, until: datetime.date | None, reason: str, *, by: User | None, permanent: bool = False
) -> None:
    """Keep the record until a date, or for ever. Nothing turns permanent custody into elimination."""
    custody = locked_custody(document)
    rule = Rule.objects.filter(records=document.pk).first()
    if rule is None or (rule.to_complete and not permanent):
        raise RefusedError("no_rule", _("Confirm a complete rule for this record first."))
    custody.override_until = checked_date(until) if until or not permanent else None
    custody.override_permanent, custody.override_reason = permanent, cleaned_reason(reason)
    custody.override_rule, custody.override_by = rule, by
    custody.override_replaces = date_by_rule(document, rule)
    custody.save()
    # Whoever approved a batch acknowledged the overrides of that day, and not this one.
    listed = Item.objects.filter(state=Item.State.LISTED, document_id__in=with_dossiers([document.pk]))
    listed.update(by_override=False)
    OVERRIDDEN.record(by, document.pk, date=until and until.isoformat(), permanent=permanent, rule=rule.code)
    reschedule([document.pk])


@transaction.atomic
def remove_override(document: Document, *, by: User | None) -> None:
    custody = locked_custody(document)
    if custody.override_reason:
        custody.override_until, custody.override_permanent, custody.override_reason = None, False, ""
        custody.override_rule = custody.override_by = custody.override_replaces = None
        custody.save()
        REMOVED.record(by, document.pk)
        reschedule([document.pk])
