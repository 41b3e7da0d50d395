"""Overrides: an archivist's exception to the rule, for one record."""

import datetime

from django.db import transaction
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.models import User
from documents.models import Document
from documents.retention.custody.dossiers import locked_custody
from documents.retention.custody.events import checked_date
from documents.retention.custody.models import Custody
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import date_by_rule, documents_of, reschedule, with_dossiers
from documents.retention.custody.sharing import require_own_dossiers
from documents.retention.disposal.models import Item
from documents.retention.models import Destination, Rule
from documents.retention.protection.history import note
from documents.retention.protection.models import Act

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
    replaced = date_by_rule(document, rule)
    if custody.override_reason or (until and until < (replaced or datetime.date.max)):
        require_own_dossiers(by, documents_of([document.pk]))
    custody.override_until = checked_date(until) if until or not permanent else None
    custody.override_permanent, custody.override_reason = permanent, cleaned_reason(reason)
    custody.override_rule, custody.override_by = rule, by
    custody.override_replaces = replaced
    custody.save()
    # Whoever approved a batch acknowledged the overrides of that day, and not this one.
    listed = Item.objects.filter(state=Item.State.LISTED, document_id__in=with_dossiers([document.pk]))
    listed.update(by_override=False)
    OVERRIDDEN.record(by, document.pk, date=until and until.isoformat(), permanent=permanent, rule=rule.code)
    note(
        documents_of([document.pk]),
        Act.OVERRIDE,
        after=_words(custody),
        reason=custody.override_reason,
        by=by,
    )
    reschedule([document.pk])


@transaction.atomic
def remove_override(document: Document, *, by: User | None, reason: str = "") -> None:
    custody, reason = locked_custody(document), cleaned_reason(reason, required=False)
    if custody.override_reason:
        require_own_dossiers(by, documents_of([document.pk]))
        note(documents_of([document.pk]), Act.OVERRIDE_REMOVED, before=_words(custody), reason=reason, by=by)
        custody.override_until, custody.override_permanent, custody.override_reason = None, False, ""
        custody.override_rule = custody.override_by = custody.override_replaces = None
        custody.save()
        REMOVED.record(by, document.pk)
        reschedule([document.pk])


def _words(custody: Custody) -> str:
    until = custody.override_until
    kept = Destination.PERMANENT.label if custody.override_permanent else ""
    return f"{kept} {date_format(until, 'SHORT_DATE_FORMAT') if until else ''}".strip()
