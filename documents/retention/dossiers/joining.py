"""An archivist's word on which records are one case."""

from collections import defaultdict

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.models import Document
from documents.retention.custody.dossiers import locked_custody
from documents.retention.custody.membership import new_key, refuse_under_hold
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.numbers import Number, documents_of_dossier, members_of, top_of
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import reschedule
from documents.retention.protection.history import note
from documents.retention.protection.models import Act
from models_registry.models import TemplateClass

JOINED = Action("dossiers_joined", gettext_lazy("Joined two dossiers"))
KEPT_WHOLE = Action("dossier_kept_whole", gettext_lazy("Found that a mixed dossier is one case"))
SEPARATED = Action("dossier_separated", gettext_lazy("Separated a dossier by issuer"))


@transaction.atomic
def join_dossiers(document: Document, other: Document, reason: str, *, by: User | None) -> None:
    """Make one dossier of these two records' dossiers. Later records with either's number come into it."""
    reason = cleaned_reason(reason)
    ours, theirs = _member(document), _member(other)
    if ours.dossier == theirs.dossier:
        raise ConflictError("same_dossier", _("Those records are already in one dossier."))
    both = f"{Number.of(ours)} + {Number.of(theirs)}"
    for side in (ours, theirs):
        note(
            documents_of_dossier(side.dossier),
            Act.DOSSIER,
            before=str(Number.of(side)),
            after=both,
            reason=reason,
            by=by,
        )
    members_of(theirs.dossier).update(dossier=ours.dossier)
    count = members_of(ours.dossier).update(mixed=ours.mixed or theirs.mixed)
    JOINED.record(by, ours.pk, other=str(theirs.pk), records=count)
    reschedule([ours.pk])


@transaction.atomic
def keep_whole(document: Document, reason: str, *, by: User | None) -> None:
    """Settle a mixed dossier as one case."""
    reason = cleaned_reason(reason)
    custody = _member(document, mixed=True)
    names = " + ".join(issuer.name for issuer in _labels_by_issuer(custody.dossier))
    whole = f"{custody.dossier_number} ({names})"
    note(documents_of_dossier(custody.dossier), Act.DOSSIER, after=whole, reason=reason, by=by)
    KEPT_WHOLE.record(by, custody.pk, records=members_of(custody.dossier).update(mixed=False))


@transaction.atomic
def separate_by_issuer(
    document: Document, reason: str, *, by: User | None, rest: TemplateClass | None = None
) -> None:
    """Make a dossier of each issuer's records in a mixed one. Each event stays with the record that has it.

    The records whose issuer is not known go with `rest`.
    """
    reason = cleaned_reason(reason)
    custody = _member(document, mixed=True)
    refuse_under_hold(custody.pk)
    members, issuers = members_of(custody.dossier), _labels_by_issuer(custody.dossier)
    unknown = members.exclude(issuer__in=[pk for labels in issuers.values() for pk in labels])
    if unknown.exists():
        if rest is None or rest not in issuers:
            message = _("Some records have no known issuer. Say which of the dossier’s issuers they go with.")
            raise RefusedError("issuer_needed", message)
        unknown.update(issuer=rest, in_process=False)
        issuers[rest].append(rest.pk)
    SEPARATED.record(by, custody.pk, records=members.update(mixed=False), dossiers=len(issuers))
    firsts = []
    for issuer, labels in issuers.items():
        first = members.filter(issuer__in=labels).earliest("pk")
        number = Number(first.dossier_number, issuer)
        members.filter(issuer__in=labels).update(dossier=(key := new_key(number)))
        note(
            documents_of_dossier(key),
            Act.DOSSIER,
            before=number.text,
            after=str(number),
            reason=reason,
            by=by,
        )
        firsts.append(first.pk)
    reschedule(firsts)


def has_copied_events(dossier: str) -> bool:
    """Whether one event is recorded on several issuers' records, as when it was sent by their number."""
    events = Event.objects.filter(document__custody__dossier=dossier, state=Event.State.RECORDED)
    issuers = defaultdict(set)
    for name, date, issuer in events.values_list("name", "date", "document__custody__issuer"):
        issuers[name, date].add(issuer)
    return any(len(found - {None}) > 1 for found in issuers.values())


def _member(document: Document, *, mixed: bool = False) -> Custody:
    custody = locked_custody(document)
    if not custody.dossier:
        raise ConflictError("no_dossier", _("That record is in no dossier."))
    if mixed and not custody.mixed:
        raise ConflictError("not_mixed", _("This dossier waits for no decision about its issuers."))
    return custody


def _labels_by_issuer(dossier: str) -> dict[TemplateClass, list[int]]:
    """Each issuer, with the ids of the classes by which the members know it."""
    labels = defaultdict(list)
    for node in TemplateClass.with_merged.filter(pk__in=members_of(dossier).values("issuer")):
        if issuer := top_of(node):
            labels[issuer].append(node.pk)
    return labels
