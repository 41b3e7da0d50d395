"""Dropping the protection of a document that an archivist finds is no record, such as a mistaken upload."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError
from core.models import User
from documents.bin import put_in_bin
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.holds import held_among
from documents.retention.custody.listing import custody_of
from documents.retention.custody.overrides import remove_override
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import documents_of, lock_custody, reschedule
from documents.retention.custody.sharing import require_own_dossiers
from documents.retention.models import Record, RetentionDecision, Rule
from documents.retention.protection.history import note
from documents.retention.protection.models import Act, Question
from models_registry.rebuilding import locked_state

DISCARDED = Action("record_discarded", gettext_lazy("Dropped a mistaken upload's protection"))


@transaction.atomic
def discard_records(ids: Sequence[uuid.UUID], reason: str, *, by: User | None) -> None:
    """Drop the documents' rules, overrides and dossiers, and bin them, so that they can be erased."""
    reason = cleaned_reason(reason)
    documents = list(documents_of(ids).select_for_update().order_by("pk"))
    locked_state()
    lock_custody()
    require_own_dossiers(by, documents_of(ids))
    if held_among(ids):
        raise ConflictError("held", _("A document under a legal hold keeps its protection."))
    put_in_bin([document for document in documents if not document.binned_at], by=by)
    for document in documents:
        rule = Rule.objects.filter(records=document.pk).first()
        remove_override(document, by=by, reason=reason)
        if custody_of(document).dossier:
            set_dossier(document, "", by=by, reason=reason)
        note(documents_of([document.pk]), Act.DISCARDED, before=rule, reason=reason, by=by)
        DISCARDED.record(by, document.pk, rule=rule and rule.code)
    Record.objects.filter(pk__in=ids).update(
        rule=None, by_class_rule=False, confirmed_at=None, suggested_at=None, version=F("version") + 1
    )
    RetentionDecision.objects.filter(record__in=ids).update(standing=False)
    Question.objects.filter(document__in=ids).delete()
    reschedule(ids)
