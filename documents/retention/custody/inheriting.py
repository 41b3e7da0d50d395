"""Copying protection between documents that have the same pages, as a PDF and its parts. No term shortens."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Max, Q

from core.models import User
from documents.models import Document
from documents.retention.custody.cases import OWN_DATE
from documents.retention.custody.dossiers import copy_membership, locked_custody
from documents.retention.custody.holds import cover, in_dossiers_of
from documents.retention.custody.models import Custody, Event, HeldDocument
from documents.retention.custody.scheduling import (
    date_by_rule,
    documents_of,
    dossiers_of,
    lock_custody,
    reschedule,
    terms_of,
    with_dossiers,
)
from documents.retention.custody.terms import State
from documents.retention.models import Record, Rule
from documents.retention.protection.questions import open_questions
from documents.retention.protection.rules import inherit_rules, remember
from documents.retention.protection.staff_acts import follow_date
from documents.retention.starting import event_key

_WAITING = (State.DOSSIER, State.INCOMPLETE, State.EVENT, State.PROPOSAL)


def inherit(sources: Sequence[Document], targets: Sequence[Document], *, by: User | None) -> None:
    """Give each target the sources' dossiers, holds, rules, events, dates and overrides."""
    lock_custody()
    givers, heirs = [source.pk for source in sources], [target.pk for target in targets]
    # Both are judged first, since each step below changes the answer.
    awaited = _awaited_by_dossiers(heirs)
    waiting = set(heirs) if len(sources) > 1 and _waiting(givers) else _waiting(heirs)
    _copy_dossiers(sources, targets)
    holds = HeldDocument.objects.filter(document__in=with_dossiers(givers)).values_list("hold", flat=True)
    for hold in set(holds):
        cover(hold, [documents_of(heirs)])
    _copy_rules(sources, targets, awaited, by)
    _copy_events(givers, heirs, waiting)
    _copy_date(givers, heirs)
    for custody in Custody.objects.filter(pk__in=givers).exclude(override_reason=""):
        _copy_override(custody, targets)
    reschedule(heirs)


def _awaited_by_dossiers(ids: list[uuid.UUID]) -> set[uuid.UUID]:
    """The documents among these whose lack of a rule keeps their dossier from falling due."""
    unruled = documents_of(ids).filter(record__rule=None).values_list("pk", flat=True)
    return in_dossiers_of(list(unruled), Q(record__rule__isnull=False))


def _waiting(ids: list[uuid.UUID]) -> set[uuid.UUID]:
    """The documents among these for which a recorded event could start a period, and not only put one off."""
    terms = terms_of(ids)
    asked = open_questions().filter(document__in=ids).exclude(rule=None).values_list("document", flat=True)
    return {pk for pk in ids if terms[pk].state in _WAITING}.union(asked, _awaited_by_dossiers(ids))


def _copy_dossiers(sources: Sequence[Document], targets: Sequence[Document]) -> None:
    dossiers = dossiers_of(source.pk for source in sources)
    for source in {dossiers[one.pk]: one for one in sources if one.pk in dossiers}.values():
        copy_membership(source, targets)


def _copy_rules(
    sources: Sequence[Document], targets: Sequence[Document], awaited: set[uuid.UUID], by: User | None
) -> None:
    """Give the targets the sources' rules.

    For an `awaited` target that could make its dossier fall due, so an archivist is asked instead.
    """
    named: dict[uuid.UUID, list[int]] = defaultdict(list)
    for rows in (Record.objects.order_by(), open_questions().order_by("rule")):
        for pk, rule in rows.filter(document__in=sources, rule__isnull=False).values_list("document", "rule"):
            named[pk].append(rule)
    free = [target for target in targets if target.pk not in awaited]
    for source in {tuple(named[one.pk]): one for one in sources if one.pk in named}.values():
        inherit_rules(source, free, by=by)
    for former in Rule.objects.filter(pk__in={pk for pks in named.values() for pk in pks}) if awaited else ():
        remember(documents_of(awaited), former)


def _copy_events(givers: list[uuid.UUID], heirs: list[uuid.UUID], waiting: set[uuid.UUID]) -> None:
    """Copy the givers' events to the heirs; to one that is `waiting`, only as proposals.

    An heir gets no copy of the events of a dossier that it has joined.
    """
    standing = Event.objects.filter(document__in=with_dossiers(givers)).exclude(state=Event.State.WITHDRAWN)
    recorded_first = standing.select_related("document__custody").order_by("-state", "pk")
    dossiers = dossiers_of(heirs)
    own = Event.objects.filter(document__in=heirs).values_list("document", "name", "date")
    known, copies = {(pk, event_key(name), date) for pk, name, date in own}, []
    for event in recorded_first:
        shared_by = "" if event.document_id in givers else event.document.custody.dossier
        for pk in heirs:
            key = pk, event_key(event.name), event.date
            if key not in known and dossiers.get(pk) != shared_by:
                known.add(key)
                state = Event.State.PROPOSED if pk in waiting else event.state
                by = event.by_id if state == Event.State.RECORDED else None
                copies.append(Event(document_id=pk, name=event.name, date=event.date, state=state, by_id=by))
    Event.objects.bulk_create(copies)


def _copy_date(givers: list[uuid.UUID], heirs: list[uuid.UUID]) -> None:
    """Let the givers' latest date count for each heir that has an earlier date, or none."""
    if latest := documents_of(givers).aggregate(latest=Max(OWN_DATE))["latest"]:
        for heir in documents_of(heirs).alias(own=OWN_DATE).filter(Q(own__lt=latest) | Q(own=None)):
            follow_date(heir, latest)


def _copy_override(given: Custody, targets: Sequence[Document]) -> None:
    """Copy an override to the targets. The copy names no rule that it replaces, so it can only lengthen."""
    until, rule = given.override_until, Rule.objects.filter(records=given.pk).first()
    if until and rule and until <= (date_by_rule(given.document, rule) or datetime.date.min):
        until = None
    for target in targets if until or given.override_permanent else ():
        custody = locked_custody(target)
        before = custody.override_until, custody.override_permanent
        if until and custody.override_until is None:
            custody.override_rule = custody.override_replaces = None
        after = max(filter(None, (until, before[0])), default=None), before[1] or given.override_permanent
        if after != before:
            custody.override_until, custody.override_permanent = after
            if not custody.override_reason:
                custody.override_reason, custody.override_by_id = given.override_reason, given.override_by_id
            custody.save()
