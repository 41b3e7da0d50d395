"""Joining two dossiers, separating one by issuer, or declaring a mixed one to be a single case."""

import uuid
from collections import defaultdict

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.access import visible
from documents.models import Document
from documents.retention.custody.dossiers import locked_custody
from documents.retention.custody.membership import new_key, refuse_under_hold
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.numbers import Number, documents_of_dossier, issuers_among, members_of
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import chunks, reschedule
from documents.retention.custody.sharing import require_own_dossiers
from documents.retention.protection.history import PLUS, note
from documents.retention.protection.models import Act
from models_registry.models import TemplateClass

JOINED = Action("dossiers_joined", gettext_lazy("Joined two dossiers"))
KEPT_WHOLE = Action("dossier_kept_whole", gettext_lazy("Found that a mixed dossier is one case"))
SEPARATED = Action("dossier_separated", gettext_lazy("Separated a dossier"))


@transaction.atomic
def join_dossiers(document: Document, other: Document, reason: str, *, by: User | None) -> None:
    """Make one dossier of these two records' dossiers. Later records with either's number come into it."""
    reason = cleaned_reason(reason)
    ours, theirs = _member(document, by), _member(other, by)
    if ours.dossier == theirs.dossier:
        raise ConflictError("same_dossier", _("Those records are already in one dossier."))
    both = f"{Number.of(ours)}{PLUS}{Number.of(theirs)}"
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
    if not (custody := _member(document, by)).mixed:
        raise ConflictError("not_mixed", _("This dossier waits for no decision about its issuers."))
    names = PLUS.join(sorted({issuer.name for issuer in issuers_among(members_of(custody.dossier)).values()}))
    whole = f"{custody.dossier_number} ({names})"
    note(documents_of_dossier(custody.dossier), Act.DOSSIER, after=whole, reason=reason, by=by)
    KEPT_WHOLE.record(by, custody.pk, records=members_of(custody.dossier).update(mixed=False))


@transaction.atomic
def separate_dossier(
    document: Document, reason: str, *, by: User | None, rest: TemplateClass | None = None
) -> None:
    """Make a dossier of each issuer's number in a mixed or joined one. Each event stays with its record.

    Where several issuers have a number, the records whose issuer is not known go with `rest`.
    """
    reason = cleaned_reason(reason)
    custody = _member(document, by)
    parts = _parts(custody.dossier, rest)
    if len(parts) < 2 and not custody.mixed:
        raise ConflictError("one_case", _("All its records have the same number and issuer."))
    refuse_under_hold(custody.pk)
    whole = PLUS.join(str(number) for number, _ids in parts)
    SEPARATED.record(by, custody.pk, records=sum(len(ids) for _number, ids in parts), dossiers=len(parts))
    for number, ids in parts:
        key = new_key(number)
        for chunk in chunks(ids):
            Custody.objects.filter(pk__in=chunk).update(dossier=key, issuer=number.issuer, mixed=False)
        note(documents_of_dossier(key), Act.DOSSIER, before=whole, after=str(number), reason=reason, by=by)
    reschedule(ids[0] for _number, ids in parts)


def has_copied_events(dossier: str, viewer: User | None = None) -> bool:
    """Whether one event is recorded on several issuers' records, as when it was sent by their number."""
    recorded = visible(viewer, Event.objects).filter(state=Event.State.RECORDED)
    events = recorded.filter(document__custody__dossier=dossier)
    issuers = defaultdict(set)
    for name, date, issuer in events.values_list("name", "date", "document__custody__issuer"):
        issuers[name, date].add(issuer)
    return any(len(found - {None}) > 1 for found in issuers.values())


def _member(document: Document, by: User | None) -> Custody:
    """Lock and return a record's custody row. Refuses unless the user may change its whole dossier."""
    custody = locked_custody(document)
    if not custody.dossier:
        raise ConflictError("no_dossier", _("That record is in no dossier."))
    require_own_dossiers(by, documents_of_dossier(custody.dossier))
    return custody


def _parts(dossier: str, rest: TemplateClass | None) -> list[tuple[Number, list[uuid.UUID]]]:
    """The dossiers that this one would be separated into: each number with its issuer, and its members."""
    members = members_of(dossier).order_by("pk")
    tops = issuers_among(members)
    rows = list(members.values_list("pk", "number_key", "in_process", "dossier_number", "issuer"))
    issuers = defaultdict(set)
    for _pk, key, process, _text, label in rows:
        issuers[key, process].update([tops[label]] if label in tops else [])
    parts: dict[object, tuple[Number, list[uuid.UUID]]] = {}
    for pk, key, process, text, label in rows:
        issuer, possible = tops.get(label), issuers[key, process]
        if issuer is None and len(possible) > 1 and rest not in possible:
            message = _("Some records have no known issuer. Say which of the dossier’s issuers they go with.")
            raise RefusedError("issuer_needed", message)
        issuer = issuer or (rest if rest in possible else next(iter(possible), None))
        parts.setdefault((key, process, issuer), (Number(text, issuer, process), []))[1].append(pk)
    return list(parts.values())
