"""People's decisions on a document's class."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import storable
from documents.hooks import AFTER_TEACHING, after_classification
from documents.jobs import LOOK_BACK, READ, RESCORE
from documents.locking import lock_document, removed
from documents.mistyped import class_and_new_levels, drop_as_candidate, remove_unused_levels
from documents.models import (
    CLASSIFIED,
    NEVER_OUTDATED,
    UNSURE,
    Before,
    Decision,
    Document,
    Prediction,
    Status,
)
from documents.reading import PAGED
from documents.reasons import SPOT_CHECK
from documents.teaching import enrol_document, redact_example, withdraw_document
from documents.webhooks.events import announce
from documents.webhooks.models import Event
from models_registry.base import base_state
from models_registry.layout.spot_checks import SpotCheck
from models_registry.models import Example, TemplateClass

DECIDED = {
    "confirmed": Action("class_confirmed", gettext_lazy("Confirmed a template")),
    "corrected": Action("class_corrected", gettext_lazy("Corrected a template")),
    "taught": Action("class_taught", gettext_lazy("Taught a template")),
}
UNDONE = Action("decision_undone", gettext_lazy("Undid a decision"))
TERMS_CHANGED = Action("terms_changed", gettext_lazy("Changed what is redacted"))

MOST_TERMS = 100
LONGEST_TERM = 200


@transaction.atomic
def correct_class(
    document: Document,
    choice: TemplateClass | str,
    *,
    by: User | None,
    version: int | None = None,
    rescored_is_fresh: bool = False,
    redact: Sequence[str] = (),
    teach: bool = False,
    group: uuid.UUID | None = None,
    enrol: bool = True,
    examine: bool = True,
) -> Decision:
    """Confirm or correct a document's class. A path that is new creates its class.

    `version` is the one that the person saw. A later one makes the decision stale; with `rescored_is_fresh`,
    only if a person made it. `should_enrol` says whether the document becomes an example.
    A decision made for a whole `group` is recorded as such, and only a few of its members `enrol`.
    With `examine`, a new example that contradicts older ones opens a conflict.
    """
    lock_document(document)
    if document.kind not in PAGED:
        raise RefusedError("no_template", _("Only a PDF or an image can have a template."))
    if version is not None and is_stale(document, version, rescored_is_fresh):
        raise ConflictError(
            "stale_version", _("This document changed after you opened it. Look at it again.")
        )
    chosen, created = class_and_new_levels(choice)
    seen = document.predictions.filter(version__lte=version or document.version).order_by("version").last()
    agrees = seen is not None and seen.template_class_id == chosen.pk
    before = _before(document, with_group=group is not None, created=created)
    teaches = enrol and should_enrol(document, chosen, seen, is_example=before["enrolled"], teach=teach)

    document.added_terms = _cleaned([*document.added_terms, *redact])
    document.status, document.template_class, document.confidence = Status.CONFIRMED, chosen, 1.0
    document.reason = "taught" if teach else "confirmed" if agrees else "corrected"
    document.version += 1
    document.save()
    enrolled = before["enrolled"]
    if teaches:
        enrolled = enrol_document(document)
        RESCORE.enqueue()
        if seen and not agrees and seen.status in (Status.ACCEPTED, Status.REVIEW):
            LOOK_BACK.enqueue(seen.template_class_id)
    elif redact and redact_example(document):
        RESCORE.enqueue()
    if not TemplateClass.objects.filter(pk=chosen.pk).exists():
        raise ConflictError("class_gone", _("That template was merged or removed meanwhile. Choose again."))

    after_classification(document)
    kept = before["template_class_id"] == chosen.pk or (teach and before["template_class_id"] is None)
    announce(Event.CONFIRMED if kept else Event.CORRECTED, document)
    document.decisions.update(standing=False)
    how = {"group": str(group)} if group else {}
    DECIDED[document.reason].record(by, document.pk, template=chosen.path, enrolled=enrolled, **how)
    decision = document.decisions.create(
        version=document.version,
        by=by,
        template_class=chosen,
        prediction=seen,
        enrolled=enrolled,
        before=before,
    )
    for hook in AFTER_TEACHING if examine and teaches and enrolled else ():
        hook(decision)
    return decision


def should_enrol(
    document: Document,
    chosen: TemplateClass,
    seen: Prediction | None,
    *,
    is_example: bool,
    teach: bool = False,
) -> bool:
    """Say whether giving the document this class tells the base anything new. Ask before changing it.

    Agreeing with what the product was sure of does not, so routine confirmations leave the base as it is.
    `seen` is the result that the person saw, and `teach` their request for an example.
    """
    if document.template_class_id != chosen.pk or (teach and not is_example):
        return True
    if document.status == Status.CONFIRMED and not is_example:
        # Once the base has changed, only an example can make the person's repeated word hold for its like.
        return document.base_revision != base_state().revision
    drawn_by_lot = document.reason == SPOT_CHECK and seen is not None and seen.spot_check == SpotCheck.UNIFORM
    return not (document.status in CLASSIFIED or drawn_by_lot)


@transaction.atomic
def undo_decision(decision: Decision, *, by: User) -> Document:
    """Put the document back as it was. What the decision taught goes, and so does a class that it made."""
    try:
        document = decision.document
    except Document.DoesNotExist:
        raise removed() from None
    lock_document(document)
    if not Decision.objects.filter(pk=decision.pk, standing=True).update(
        standing=False, undone_at=timezone.now()
    ):
        raise ConflictError("not_standing", _("That decision was already undone or replaced by a later one."))
    decision.refresh_from_db(fields=["template_class", "before"])  # A merge may have changed them.
    before = decision.before
    document.status, document.reason = before["status"], before["reason"]
    document.template_class_id, document.confidence = before["template_class_id"], before["confidence"]
    document.version += 1
    if document.base_revision != NEVER_OUTDATED:
        document.base_revision = 0
    document.group = uuid.UUID(group) if (group := before.get("group")) else None
    document.save()
    if document.status == Status.CONFIRMED:
        earlier = document.decisions.filter(undone_at=None).latest("version")
        document.decisions.filter(pk=earlier.pk).update(standing=True)
    elif document.status not in (Status.ACCEPTED, *UNSURE):
        READ.enqueue(document.pk)  # It may have been read or unlocked since.
    if not before["enrolled"]:
        withdraw_document(document)
    elif not Example.objects.filter(document_id=document.pk, template_class=document.template_class).exists():
        enrol_document(document)
    if document.template_class and document.template_class.merged_into_id:
        drop_as_candidate(document.template_class)
        document.refresh_from_db()
    RESCORE.enqueue()
    after_classification(document)
    announce(Event.UNDONE, document)
    UNDONE.record(by, document.pk, template=decision.template_class.path)
    remove_unused_levels(decision.template_class_id, by=by)
    return document


@transaction.atomic
def change_terms(document: Document, *, added: Sequence[str], released: Sequence[str], by: User) -> None:
    """Set the terms that a reviewer adds to or releases from redaction, and derive the example again."""
    lock_document(document)
    document.added_terms, document.released_terms = _cleaned(added), _cleaned(released)
    document.save(update_fields=["added_terms", "released_terms"])
    if redact_example(document):
        RESCORE.enqueue()
    after_classification(document)
    TERMS_CHANGED.record(
        by, document.pk, added=len(document.added_terms), released=len(document.released_terms)
    )


def is_stale(document: Document, version: int, rescored_is_fresh: bool) -> bool:
    """Whether the document has changed since `version`. With `rescored_is_fresh`, only decisions count."""
    if not rescored_is_fresh or version > document.version:
        return version != document.version
    return document.decisions.filter(version__gt=version, standing=True).exists()


def _before(document: Document, *, with_group: bool, created: list[int]) -> Before:
    before = Before(
        status=document.status,
        reason=document.reason,
        template_class_id=document.template_class_id,
        confidence=document.confidence,
        enrolled=Example.objects.filter(document_id=document.pk).exists(),
        group=str(document.group) if document.group else None,
        with_group=with_group,
    )
    if created:
        before["created"] = created
    return before


def _cleaned(terms: Sequence[str]) -> list[str]:
    cleaned = list(dict.fromkeys(filter(None, (" ".join(storable(term).split()) for term in terms))))
    if len(cleaned) > MOST_TERMS or any(len(term) > LONGEST_TERM for term in cleaned):
        message = _("A document takes at most %(terms)d terms of %(length)d characters.")
        raise RefusedError("invalid_terms", message % {"terms": MOST_TERMS, "length": LONGEST_TERM})
    return cleaned
