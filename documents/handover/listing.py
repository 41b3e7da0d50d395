"""Documents by how they stand, for lists and their filters."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import pgettext_lazy

from core.models import Job, Unit, User
from documents.access import documents_for, visible
from documents.fields import jobs as field_jobs
from documents.fields.doctypes.following import EQUIP, REVISIT
from documents.fields.tables import jobs as table_jobs
from documents.handover.models import Entry, Handed, Standing, State
from documents.listing import Mark
from documents.models import Document

_TEMPLATE_JOBS = [kind.name for kind in (field_jobs.EXTRACT_CLASS, table_jobs.EXTRACT_CLASS, EQUIP, REVISIT)]


def ready() -> Q:
    """A filter for documents. It leaves out the templates that are being read or checked again."""
    return Q(standing__state=State.READY) & _settled()


def _ready_in_order() -> Q:
    """The same for a list. Most documents are ready, so going through them in order beats sorting them."""
    return Q(Exists(Standing.objects.filter(pk=OuterRef("pk"), state=State.READY))) & _settled()


def _settled() -> Q:
    jobs = Job.objects.filter(kind__in=_TEMPLATE_JOBS).exclude(state=Job.State.FAILED)
    busy = {int(subject.partition(":")[0]) for subject in jobs.values_list("subject", flat=True)}
    return ~Q(template_class__in=busy)


def duplicate() -> Q:
    """A filter for likely duplicates. One whose original is in another unit is hidden from confined units."""
    closed = Unit.objects.filter(users__isnull=False).values("name")
    known = Q(standing__original__unit=F("unit")) | ~Q(unit__in=closed)
    return Q(known, standing__state=State.DUPLICATE)


def not_ready() -> Q:
    """A filter for documents that wait for a person, other than as likely duplicates."""
    return Q(standing__state=State.WAITING)


def exported() -> Q:
    return Q(Exists(Handed.objects.filter(document=OuterRef("pk"))))


MARKS = {
    "ready": Mark(State.READY.label, "success", _ready_in_order),
    "not_ready": Mark(State.WAITING.label, "", not_ready),
    "duplicate": Mark(State.DUPLICATE.label, "warning", duplicate),
    "exported": Mark(pgettext_lazy("a document", "Exported"), "info", exported),
}


def ready_documents(user: User) -> QuerySet[Document]:
    return documents_for(user).filter(ready())


def likely_duplicates(user: User) -> QuerySet[Document]:
    """The user's likely duplicates that wait for an answer, oldest first."""
    return documents_for(user).filter(duplicate()).order_by("uploaded_at", "pk")


def withdrawn_entries(user: User) -> QuerySet[Entry]:
    """Documents that a profile gave out, and that are now in the bin or no longer ready."""
    return visible(user, Entry.objects).filter(stage=Entry.Stage.WITHDRAWN).order_by("-exported_at", "pk")
