"""A class's fields propose a record's event and name its dossier."""

import datetime

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.jobs import Claim, JobKind
from core.models import User
from core.text import fold
from documents.fields.models import Type, Value
from documents.fields.naming import shared_fields
from documents.models import CLASSIFIED, Document
from documents.retention.custody.dates import EARLIEST, LATEST
from documents.retention.custody.dossiers import follow_number
from documents.retention.custody.events import cleaned_event_name
from documents.retention.custody.models import Event, FieldUse
from documents.retention.custody.scheduling import lock_custody, reschedule
from documents.retention.custody.terms import event_key
from documents.retention.schedule.periods import END_OF_VALIDITY
from models_registry.classes import class_by_id, lineage, within
from models_registry.models import TemplateClass

CHOSEN = Action("field_use_set", gettext_lazy("Chose a template's fields for retention"))
BATCH = 200


@transaction.atomic
def use_fields(
    node: TemplateClass,
    *,
    event_field: str = "",
    event_name: str = "",
    dossier_field: str = "",
    by: User | None,
) -> None:
    """With neither field, the class follows the one above it again. Earlier documents follow too."""
    known = {(field.name, field.type) for field in shared_fields(node)}
    if event_field and (event_field, Type.DATE) not in known:
        raise RefusedError("bad_field", _("This template has no date field of that name."))
    if dossier_field and not known & {(dossier_field, Type.TEXT), (dossier_field, Type.NUMBER)}:
        raise RefusedError("bad_field", _("This template has no text or number field of that name."))
    FieldUse.objects.filter(template_class=node).delete()
    if event_field or dossier_field:
        name = cleaned_event_name(event_name) or END_OF_VALIDITY
        FieldUse.objects.create(
            template_class=node, event_field=event_field, event_name=name, dossier_field=dossier_field
        )
    CHOSEN.record(by, node.pk, template=node.path, fields=[event_field, dossier_field])
    FOLLOW_CLASS.enqueue(f"{node.pk}:")


def follow_values(document: Document) -> None:
    """Call inside the transaction that changes a document's values."""
    use = _use_for(document)
    values = {fold(v.name): v for v in Value.objects.filter(document=document, flag="")} if use else {}
    wanted = None
    if use and (value := values.get(fold(use.event_field))):
        date = value.typed
        if isinstance(date, datetime.date) and EARLIEST <= date <= LATEST:
            wanted = (use.event_name, date)
    _propose(document, wanted)
    if use and (number := values.get(fold(use.dossier_field))):
        follow_number(document, number.value)


def follow_merge(old: TemplateClass, new: TemplateClass) -> None:
    """The choice goes with a merged class's documents, unless the class that takes them has its own."""
    if old.merged_into_id:
        if not FieldUse.objects.filter(template_class=new).exists():
            FieldUse.objects.filter(template_class=old).update(template_class=new)
        FieldUse.objects.filter(template_class=old).delete()


def _use_for(document: Document) -> FieldUse | None:
    if document.template_class is None or document.status not in CLASSIFIED:
        return None
    uses = FieldUse.objects.filter(template_class__path__in=lineage(document.template_class))
    return uses.order_by("-template_class__path").first()


def _propose(document: Document, wanted: tuple[str, datetime.date] | None) -> None:
    events = list(Event.objects.filter(document=document))
    same = [e for e in events if wanted and (event_key(e.name), e.date) == (event_key(wanted[0]), wanted[1])]
    outdated = [e.pk for e in events if e.state == Event.State.PROPOSED and e not in same]
    if outdated or (wanted and not same):
        lock_custody()
        Event.objects.filter(pk__in=outdated, state=Event.State.PROPOSED).delete()
        if wanted and not same and Document.with_binned.filter(pk=document.pk).exists():
            Event.objects.create(
                document=document, name=wanted[0], date=wanted[1], state=Event.State.PROPOSED
            )
        reschedule([document.pk])


def _follow_class(claim: Claim) -> None:
    pk, _colon, after = claim.subject.partition(":")
    with claim.completing():
        if node := class_by_id(int(pk)):
            documents = Document.objects.filter(within(node), Q(pk__gt=after) if after else Q())
            batch = list(documents.select_related("template_class").order_by("pk")[:BATCH])
            for document in batch:
                follow_values(document)
            if len(batch) == BATCH:
                FOLLOW_CLASS.enqueue(f"{pk}:{batch[-1].pk}")


FOLLOW_CLASS = JobKind(
    "follow_fields", gettext_lazy("Take events and dossiers from fields"), _follow_class, priority=-3
)
