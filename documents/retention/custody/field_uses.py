"""Using a template's fields for retention: a date proposes an event, and a number names the dossier."""

import datetime
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Q
from django.db.models import Value as Text
from django.db.models.functions import Concat
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import RefusedError
from core.jobs import Claim, JobKind
from core.models import User
from core.text import fold
from documents.fields.models import Type, Value
from documents.fields.naming import shared_fields
from documents.models import CLASSIFIED, Document
from documents.retention.custody.dates import EARLIEST, LATEST
from documents.retention.custody.dossiers import follow_number, locked_custody
from documents.retention.custody.events import cleaned_event_name
from documents.retention.custody.membership import is_protected, reschedule_soon
from documents.retention.custody.models import Custody, Event, FieldUse
from documents.retention.custody.numbers import Number, issued_by, members_of
from documents.retention.custody.scheduling import documents_of
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import asked_of
from documents.retention.schedule.periods import END_OF_VALIDITY
from documents.retention.starting import event_key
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
    """Choose a template's event field and dossier field, and apply them to its documents in the background.

    With neither field, the template follows the one above it again.
    """
    require_every_unit(by)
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


def follow_values(document: Document, *others: Document) -> None:
    """Propose each document's event and find its dossier from its values.

    Call inside the transaction that changes them.
    """
    documents = [document, *others]
    if not FieldUse.objects.exists():  # Then there are only earlier proposals to take back.
        events = Event.objects.filter(document__in=documents, state=Event.State.PROPOSED)
        proposed = set(events.values_list("document", flat=True))
        documents = [one for one in documents if one.pk in proposed]
    for one in documents:
        _follow(one)


def _follow(document: Document) -> None:
    use = _use_for(document)
    values = _values_of(document) if use else {}
    wanted = None
    if use and (value := values.get(fold(use.event_field))):
        date = value.typed
        if isinstance(date, datetime.date) and EARLIEST <= date <= LATEST:
            wanted = (use.event_name, date)
    _propose(document, wanted)
    if use and (number := values.get(fold(use.dossier_field))):
        follow_number(document, number.value, corrected=number.by_person or _was_refiled(document))


def follow_issuers(documents: Sequence[Document]) -> None:
    """Check the dossier of each document whose template may have come under another issuer (top level)."""
    classified = {d.pk: d for d in documents if d.status in CLASSIFIED and not d.binned_at}
    members = Custody.objects.filter(pk__in=classified, in_process=False).exclude(dossier="")
    asked = asked_of(documents_of(classified), Cause.NUMBER).values("document")
    at_home = Q(document__template_class=F("issuer")) | Q(
        document__template_class__path__startswith=Concat("issuer__path", Text("/"))
    )
    settled = members.filter(at_home, issuer__parent=None).exclude(pk__in=asked)
    for custody in members.exclude(pk__in=settled.values("pk")):
        document = classified[custody.pk]
        if custody.dossier_by_person:
            _relabel(document)
        else:
            use = _use_for(document)
            value = _values_of(document).get(fold(use.dossier_field)) if use else None
            # The new template has yet to read its own number, so this one joins nobody.
            follow_number(document, value.value if value else custody.dossier_number, may_join=False)


def follow_merge(old: TemplateClass, new: TemplateClass) -> None:
    """Hand a merged template's choice of fields to the template that took it in, unless that has its own."""
    if old.merged_into_id:
        if not FieldUse.objects.filter(template_class=new).exists():
            FieldUse.objects.filter(template_class=old).update(template_class=new)
        FieldUse.objects.filter(template_class=old).delete()


def _use_for(document: Document) -> FieldUse | None:
    """The choice of fields of the document's template, or of the nearest one above it."""
    if document.template_class is None or document.status not in CLASSIFIED:
        return None
    uses = FieldUse.objects.filter(template_class__path__in=lineage(document.template_class))
    return uses.order_by("-template_class__path").first()


def _was_refiled(document: Document) -> bool:
    """Whether a person has replaced a template that the document had."""
    return document.decisions.filter(Q(before__status__in=CLASSIFIED) | Q(standing=False)).exists()


def _values_of(document: Document) -> dict[str, Value]:
    return {fold(value.name): value for value in Value.objects.filter(document=document, flag="")}


def _relabel(document: Document) -> None:
    """Update the issuer of a record that an archivist put in its dossier.

    The record stays there. If it proves to be another issuer's, the dossier is marked as mixed.
    """
    custody = locked_custody(document)
    if (issuer := Number.typed(document, custody.dossier_number).issuer) in (None, custody.issuer):
        return
    assert issuer is not None
    members = members_of(custody.dossier)
    known = members.filter(issuer__isnull=False).exclude(pk=custody.pk)
    strangers = known.exclude(within(issuer, "document__template_class"))
    if strangers.exists() and not known.filter(issued_by(issuer)).exists():
        members.update(mixed=True)
    members.filter(pk=custody.pk).update(issuer=issuer)


def _propose(document: Document, wanted: tuple[str, datetime.date] | None) -> None:
    """Propose the event that a field gives. An earlier proposal is dropped only if that shortens nothing."""
    events = Event.objects.filter(document=document)
    stored = {(event_key(event.name), event.date): event.state for event in events}
    key = wanted and (event_key(wanted[0]), wanted[1])
    is_new = key is not None and key not in stored
    if not is_new and all(state != Event.State.PROPOSED for one, state in stored.items() if one != key):
        return
    custody = locked_custody(document)
    if wanted and is_new:
        Event.objects.create(document=document, name=wanted[0], date=wanted[1], state=Event.State.PROPOSED)
    standing = list(events.exclude(state=Event.State.WITHDRAWN))
    outdated = [e for e in standing if e.state == Event.State.PROPOSED and (event_key(e.name), e.date) != key]
    if outdated and is_protected(custody):
        outdated = [
            old
            for old in outdated
            if any(event_key(e.name) == event_key(old.name) and e.date > old.date for e in standing)
        ]
    if outdated or is_new:
        events.filter(pk__in=[event.pk for event in outdated]).delete()
        reschedule_soon(document.pk)


def _follow_class(claim: Claim) -> None:
    pk, _colon, after = claim.subject.partition(":")
    with claim.completing():
        if node := class_by_id(int(pk)):
            documents = Document.objects.filter(within(node), Q(pk__gt=after) if after else Q())
            locked = documents.select_for_update(of=["self"]).select_related("template_class")
            batch = list(locked.order_by("pk")[:BATCH])
            for document in batch:
                follow_values(document)
            if len(batch) == BATCH:
                FOLLOW_CLASS.enqueue(f"{pk}:{batch[-1].pk}")


FOLLOW_CLASS = JobKind(
    "follow_fields", gettext_lazy("Take events and dossiers from fields"), _follow_class, priority=-3
)
