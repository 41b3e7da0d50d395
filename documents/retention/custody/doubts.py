"""Documents that a legal hold may concern although no search finds them, because they are not wholly indexed.

They cannot be erased until they have been read, or an archivist has cleared them.
"""

import uuid
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import RefusedError
from core.inserting import insert_from
from core.models import User
from documents.access import seen_by, visible
from documents.fields import models as fields
from documents.hooks import Way
from documents.models import CLASSIFIED, Coverage, Document, Status
from documents.retention.custody.holds import holds_for, in_dossiers_of, under_hold
from documents.retention.custody.matching import Search, searches
from documents.retention.custody.models import Clearance, Criterion
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import chunks, documents_of, lock_custody
from documents.retention.custody.sharing import require_own_dossiers

CLEARED = Action("hold_cleared", gettext_lazy("Found that no legal hold concerns a document"))
MOST_CLEARED = 100

_QUEUED = Q(status=Status.QUEUED)
_OUTSIDE_THE_BIN = Q(binned_at=None)
_DIGEST = Coalesce("search_entry__digest", Value(""))
_INDEXING = Q(search_entry__coverage=Coverage.WAITING) | Q(search_entry__properties_due=True)
_GAPS = Q(search_entry=None) | Q(search_entry__coverage__in=(Coverage.PARTIAL, Coverage.NO_TEXT))


def doubts_about(ids: Iterable[uuid.UUID], way: Way, asked: list[Search]) -> dict[uuid.UUID, str]:
    """For each document that a hold's search cannot judge yet, the reason why it may not be deleted.

    The bin loses nothing, so only a document that is still being read is kept out of it.
    """
    if not asked:
        return {}
    reasons = {
        "reading": _("It is still being read, and a legal hold may turn out to cover it."),
        "gaps": _(
            "A legal hold may cover it, and it cannot be searched whole. An archivist must look at it."
        ),
        "dossier": _("A legal hold may cover its dossier, which has a document that is not searched whole."),
        "broken": _("A legal hold has a search that cannot be made. An archivist must look at that hold."),
    }
    found: dict[uuid.UUID, str] = {}
    doubt = in_doubt(asked)
    for chunk in chunks(ids):
        own = set(Document.with_binned.filter(doubt, pk__in=chunk).values_list("pk", flat=True))
        if way != Way.BIN:
            found |= dict.fromkeys(in_dossiers_of(chunk, doubt), reasons["dossier"])
            found |= dict.fromkeys(own, reasons["broken" if any(s.broken for s in asked) else "gaps"])
        reading = Document.with_binned.filter(being_read(), pk__in=own).values_list("pk", flat=True)
        found |= dict.fromkeys(reading, reasons["reading"])
    return found


def in_doubt(asked: list[Search]) -> Q:
    """A filter for the documents that one of these searches can neither find nor rule out."""
    # Searches that differ only in their words doubt the same documents, so the newest speaks for them.
    kinds = {(bool(s.spellings), s.broken, repr({**s.filters, "q": ""})): s for s in asked}
    broken = needs_result = needs_words = Q(pk__in=[])
    for search in kinds.values():
        undecided = _undecided(search.criterion.pk)
        if search.broken:
            broken |= undecided
            continue
        concerned = search.described() & undecided
        if search.filters.keys() & {"classes", "status"}:
            needs_result |= concerned
        if search.spellings:
            needs_words |= concerned & search.classed()
    # A document in the bin gets no template, so there it stays queued.
    return broken | _QUEUED & needs_result | (being_read() | _GAPS) & needs_words


def being_read() -> Q:
    """A filter for the documents whose words, values or template a job has yet to give."""
    return _QUEUED & _OUTSIDE_THE_BIN | _INDEXING | _values_due()


def doubtful_documents(viewer: User | None = None) -> QuerySet[Document]:
    """The documents in doubt that are under no hold, each with `being_read`. Those being read come last."""
    found = visible(viewer, Document.with_binned).filter(in_doubt(searches())).exclude(under_hold())
    reading = Exists(Document.with_binned.filter(being_read(), pk=OuterRef("pk")))
    return found.annotate(being_read=reading).order_by("being_read", "-uploaded_at", "pk")


def may_clear(user: User | None) -> bool:
    """Whether the user may clear documents: they must be able to read every hold's people and searches."""
    return not seen_by(user) or not Criterion.objects.exclude(hold__in=holds_for(user)).exists()


@transaction.atomic
def clear_documents(ids: list[uuid.UUID], reason: str, *, seen: int, by: User | None) -> int:
    """Record an archivist's finding that no hold concerns these documents, and return their number.

    `seen` is the newest criterion that was shown. A newer one, or a new reading, puts them in doubt again.
    """
    reason = cleaned_reason(reason)
    if len(ids) > MOST_CLEARED:
        message = _("This action takes at most %(limit)s documents at a time. Narrow the selection.")
        raise RefusedError("too_many", message % {"limit": MOST_CLEARED})
    lock_custody()
    if not may_clear(by):
        require_every_unit(by)
    asked = [search for search in searches() if search.criterion.pk <= seen]
    waiting = visible(by, documents_of(ids)).filter(in_doubt(asked)).exclude(_QUEUED & _OUTSIDE_THE_BIN)
    if not (chosen := list(waiting.values_list("pk", flat=True))):
        raise RefusedError("nothing_selected", _("Select at least one document that has been read."))
    require_own_dossiers(by, documents_of(chosen))
    Clearance.objects.filter(pk__in=chosen).delete()
    insert_from(
        Clearance,
        documents_of(chosen),
        document=F("pk"),
        up_to=asked[-1].criterion.pk,
        digest=_DIGEST,
        reason=reason,
    )
    for pk in chosen:
        CLEARED.record(by, pk)
    return len(chosen)


def _undecided(criterion_id: int) -> Q:
    """A filter for the documents that no archivist has cleared of this criterion since their last reading."""
    cleared = Q(clearance__up_to__gte=criterion_id, clearance__digest=_DIGEST)
    return Q(clearance=None) | ~cleared | _QUEUED & _OUTSIDE_THE_BIN


def _values_due() -> Q:
    """A filter for the documents that lack a field's value, which would add its normal form to the index.

    No value is extracted in the bin, so there the pages' words must do.
    """
    values = fields.Value.objects.filter(document=OuterRef(OuterRef("pk")))
    known = values.filter(
        Q(field=OuterRef("pk"), revision=OuterRef("revision"))
        | Q(name=OuterRef("name")) & ~Q(origin=fields.Origin.RULE)
    )
    lacking = fields.Field.objects.filter(~Exists(known), template_class=OuterRef("template_class"))
    return Q(status__in=CLASSIFIED) & _OUTSIDE_THE_BIN & Q(Exists(lacking))
