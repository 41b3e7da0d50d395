"""Undoing a split."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents import hooks
from documents.access import may_see
from documents.bin import put_in_bin
from documents.bundles.models import Part, Split
from documents.jobs import READ, RESCORE
from documents.locking import lock_document
from documents.models import UNSURE, Document, Status
from documents.teaching import enrol_document
from documents.webhooks.events import announce_results
from models_registry.classes import class_by_id

UNDONE = Action("bundle_rejoined", gettext_lazy("Undid a PDF's split"))


@transaction.atomic
def undo_split(document: Document, *, by: User, version: int | None = None) -> list[Document]:
    """Put the original back as it was, and the parts that the split created in the bin. Returns those parts.

    `version` is the original's on the page that the person saw.
    """
    split, parts = _release_parts(document, by)
    if version not in (None, document.version):
        raise ConflictError(
            "stale_version", _("This document changed after you opened it. Look at it again.")
        )
    put_in_bin([part for part in parts if not part.binned_at], by=by)
    split.parts.update(link=Part.Link.INDIRECT)
    _put_back(document, split)
    split.delete()
    UNDONE.record(by, document.pk, documents=len(parts))
    return parts


@transaction.atomic
def obstacle_to_undoing(document: Document, *, by: User) -> str:
    """Why the split cannot be undone, or nothing. It changes nothing."""
    try:
        _release_parts(document, by)
    except RefusedError as refusal:
        return refusal.message
    finally:
        transaction.set_rollback(True)
    return ""


def _release_parts(document: Document, by: User) -> tuple[Split, list[Document]]:
    """Lock the original and its parts, and hand their protection over to it. Raises RefusedError."""
    created = Part.objects.filter(whole=document, link=Part.Link.CREATED)
    family = Document.with_binned.filter(Q(pk=document.pk) | Q(pk__in=created.values("document")))
    list(family.select_for_update().order_by("pk").values_list("pk"))
    lock_document(document)
    if (split := Split.objects.filter(original=document).first()) is None:
        raise ConflictError("not_split", _("This PDF is not split."))
    parts = list(family.exclude(pk=document.pk).order_by("uploaded_at"))
    if not all(may_see(by, part) for part in parts):
        require_every_unit(by)
    if again := family.exclude(pk=document.pk).filter(split__isnull=False).first():
        message = _("“%(name)s” was itself split. Undo that split first.")
        raise ConflictError("part_split", message % {"name": again.filename})
    for hook in hooks.BEFORE_REJOINING:
        hook(document, parts, by)
    return split, parts


def _put_back(document: Document, split: Split) -> None:
    """Give the original the state that it had before the split. A template chosen since then stays."""
    document.retention_only, document.bundle_starts = split.was_retention_only, []
    set_aside = document.status == Status.RETENTION_ONLY
    decided = set_aside and _take_last_decision(document)
    if set_aside and not (decided or document.retention_only or _take_last_prediction(document)):
        document.status, document.reason = Status.QUEUED, "queued"
        READ.enqueue(document.pk)
    document.version += 1
    document.save()
    if decided and split.was_example:
        enrol_document(document)
    RESCORE.enqueue()
    hooks.after_classification(document)
    if document.status != Status.QUEUED:
        announce_results(document)


def _take_last_decision(document: Document) -> bool:
    decision = document.decisions.filter(undone_at=None).order_by("version").last()
    if decision is None or (node := class_by_id(decision.template_class_id)) is None:
        return False
    seen = decision.prediction
    document.status, document.template_class, document.confidence = Status.CONFIRMED, node, 1.0
    document.reason = "confirmed" if seen and seen.template_class_id == node.pk else "corrected"
    document.decisions.filter(pk=decision.pk).update(standing=True)
    return True


def _take_last_prediction(document: Document) -> bool:
    """Give the document its last prediction again, until it is scored anew. False if none is usable."""
    said = document.predictions.order_by("version").last()
    if said is None or said.status not in (Status.ACCEPTED, *UNSURE):
        return False
    node = class_by_id(said.template_class_id) if said.template_class_id else None
    if said.template_class_id and node is None:
        return False
    document.status, document.reason, document.confidence = said.status, said.reason, said.confidence
    document.template_class, document.base_revision = node, 0
    return True
