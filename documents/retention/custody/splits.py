"""Passing protection from a split PDF to its parts, and back when the split is undone."""

import uuid
from collections.abc import Iterable, Sequence

from django.db.models import Max, Min, Q
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.errors import ConflictError
from core.jobs import Claim, JobKind
from core.models import Job, User
from documents import hooks
from documents.access import may_see
from documents.bundles.models import Part
from documents.bundles.splitting import fill_details
from documents.models import Document, Status
from documents.retention.custody.holds import held_among, holds_on
from documents.retention.custody.inheriting import inherit
from documents.retention.custody.models import HeldDocument
from documents.retention.custody.scheduling import and_dossiers, chunks, documents_of, lock_custody, terms_of
from documents.retention.disposal.models import in_open_batch
from documents.retention.models import ClassRule, Destination, Record, Rule
from documents.retention.protection.models import Act, Change
from documents.retention.protection.rules import remember
from models_registry.classes import class_by_id, lineage

_DECISIONS = (Act.CONFIRMED, Act.KEPT, Act.GIVEN_UP, Act.DISCARDED, Act.OVERRIDE, Act.OVERRIDE_REMOVED)


def hand_down(original: Document, parts: Sequence[Document], by: User | None) -> None:
    """Give the parts, and any parts of theirs, the original's protection."""
    below = Part.objects.filter(whole__in=parts).values("document")
    heirs = Document.with_binned.filter(Q(pk__in=[part.pk for part in parts]) | Q(pk__in=below))
    inherit([original], list(heirs), by=by)


def take_back(original: Document, parts: Sequence[Document], by: User) -> None:
    """Give the original its parts' protection as a split is undone.

    Refuses if a part must stay out of the bin.
    """
    lock_custody()
    ids = [part.pk for part in parts]
    if not all(may_see(by, part) for part in parts):
        require_every_unit(by)
    others = HeldDocument.objects.filter(hold__released_at=None).exclude(hold__in=holds_on(original))
    for code, refused, message in (
        (
            "part_held",
            Q(pk__in=and_dossiers(Document.with_binned.filter(pk__in=others.values("document")))),
            _("“%(name)s” is under a legal hold that the original is not under, so the split stays."),
        ),
        ("part_in_batch", in_open_batch(), _("“%(name)s” is in an open disposal batch, so the split stays.")),
    ):
        if part := documents_of(ids).filter(refused).order_by("uploaded_at").first():
            raise ConflictError(code, message % {"name": part.filename})
    inherit(parts, [original], by=by)


def may_delete(documents: Sequence[Document], _way: hooks.Way) -> dict[uuid.UUID, str]:
    lock_custody()
    return kept_for_their_pages(document.pk for document in documents)


def kept_for_their_pages(ids: Iterable[uuid.UUID]) -> dict[uuid.UUID, str]:
    """For each document that is kept because of a PDF with the same pages, the reason.

    That PDF is under a hold, or is the permanent one that the document was split from.
    """
    found: dict[uuid.UUID, str] = {}
    for chunk in chunks(ids):
        rows = Part.objects.filter(Q(whole__in=chunk) | Q(document__in=chunk)).exclude(document=None)
        pairs = set(rows.values_list("whole", "document"))
        found |= _reasons(set(chunk), pairs) if pairs else {}
    return found


def _reasons(ids: set[uuid.UUID], pairs: set[tuple[uuid.UUID, uuid.UUID]]) -> dict[uuid.UUID, str]:
    """The reasons of `kept_for_their_pages`, given `pairs` of a whole and one of its parts.

    Documents that are themselves held are left to `guard`.
    """
    found = {}
    wholes = {whole for whole, part in pairs if part in ids}
    terms = terms_of(wholes)
    permanent = {pk for pk in wholes if terms[pk].destination == Destination.PERMANENT}
    if under := {(whole, part) for whole, part in pairs if whole in permanent}:
        decided = _decided_at({pk for pair in under for pk in pair})
        for whole, part in under:
            if part not in decided or (whole in decided and decided[part] < decided[whole]):
                found[part] = _("It was split from a PDF that is kept for ever.")
    pending = set(Job.objects.filter(kind=HAND_DOWN.name).values_list("subject", flat=True))
    held = held_among({pk for pair in pairs for pk in pair})
    for whole, part in pairs:
        if str(whole) in pending:
            found[whole] = found[part] = _("A split PDF's protection is still being handed to its parts.")
        elif whole in held:
            found[part] = _("It was split from a PDF that is under a legal hold.")
        elif part in held:
            found[whole] = _("One of its parts is under a legal hold.")
    return {pk: reason for pk, reason in found.items() if pk in ids and pk not in held}


def _decided_at(ids: set[uuid.UUID]) -> dict[uuid.UUID, float]:
    """When an archivist last decided on each record itself."""
    latest: dict[uuid.UUID, float] = {}
    for chunk in chunks(ids):
        confirmed = Record.objects.filter(pk__in=chunk, by_class_rule=False, confirmed_at__isnull=False)
        changes = Change.objects.filter(document__in=chunk, act__in=_DECISIONS).order_by()
        for pk, at in (
            *confirmed.values_list("pk", "confirmed_at"),
            *changes.values_list("document").annotate(Max("at")),
        ):
            latest[pk] = max(at.timestamp(), latest.get(pk, 0))
    return latest


def _hand_down_late(claim: Claim) -> None:
    """Give the parts the original's protection, for a split made before parts inherited any.

    A migration queues this job.
    """
    with claim.completing():
        below = Part.objects.filter(whole=uuid.UUID(claim.subject)).values("document")
        family = Document.with_binned.filter(Q(pk=claim.subject) | Q(pk__in=below))
        locked = {str(document.pk): document for document in family.select_for_update().order_by("pk")}
        if original := locked.pop(claim.subject, None):
            fill_details(original, list(locked.values()))
            lock_custody()
            if rule := _dropped_rule(original):
                remember(documents_of([original.pk]), rule)
            inherit([original], list(locked.values()), by=None)


def _dropped_rule(original: Document) -> Rule | None:
    """The rule that the original had from its template until it was split. None if it has a rule again."""
    said = original.decisions.filter(undone_at=None).order_by("version").last()
    seen = said or original.predictions.filter(status=Status.ACCEPTED).order_by("version").last()
    node = class_by_id(seen.template_class_id) if seen and seen.template_class_id else None
    if node is None or Record.objects.filter(pk=original.pk, rule__isnull=False).exists():
        return None
    parts = Document.with_binned.filter(parent=original)
    split_at = parts.aggregate(at=Min("uploaded_at", default=timezone.now()))["at"]
    approvals = ClassRule.objects.filter(template_class__path__in=lineage(node), approved_at__lte=split_at)
    nearest = approvals.order_by(Length("template_class__path")).last()
    return nearest.rule if nearest else None


HAND_DOWN = JobKind("hand_down", gettext_lazy("Hand a split PDF's protection to its parts"), _hand_down_late)
