"""Storing a record's place in a dossier, and checking what joining or leaving would do to terms.

Call everything here under `lock_custody`.
"""

import uuid

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.errors import ConflictError
from core.jobs import Claim, JobKind
from documents.retention.custody.cases import Case, cases_of, rules_of
from documents.retention.custody.holds import held_among
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.numbers import Number, documents_of_dossier, members_of
from documents.retention.custody.scheduling import CHUNK, catch_up, documents_of, dossiers_of, reschedule
from documents.retention.protection.effects import shortens

AT_ONCE = 20  # A dossier of more members has its term computed by a job, once for many arrivals.


def new_key(number: Number) -> str:
    """A key for a new dossier: the number's own, with a random ending if another dossier has that."""
    return f"{number.key[:160]}~{uuid.uuid4().hex}" if members_of(number.key).exists() else number.key


def place(custody: Custody, number: Number, dossier: str) -> None:
    """Store a record's own number and its dossier. The caller must compute the terms again."""
    if dossier != custody.dossier:
        custody.mixed = members_of(dossier).filter(mixed=True).exists()
    custody.dossier, custody.dossier_number, custody.number_key = dossier, number.text, number.key
    custody.issuer, custody.in_process = number.issuer, number.process
    custody.save()


def mates_of(custody: Custody) -> list[uuid.UUID]:
    """The id of one other member of the record's dossier, if any. Rescheduling one reschedules them all."""
    return list(members_of(custody.dossier).exclude(pk=custody.pk).values_list("pk", flat=True)[:1])


def refuse_under_hold(member: uuid.UUID) -> None:
    if held_among([member]):
        raise ConflictError("dossier_held", _("No record leaves a dossier that is under a legal hold."))


def reschedule_soon(member: uuid.UUID) -> None:
    """Compute the terms of a record and a small dossier now, and those of a large one in the background."""
    dossier = dossiers_of([member]).get(member, "")
    if not members_of(dossier)[AT_ONCE:].exists():
        reschedule([member])
    else:
        Custody.objects.filter(pk=member).update(outdated=True)
        FILLED.enqueue()


def changes_nothing(custody: Custody) -> bool:
    """Whether a newcomer brings nothing to a dossier that already waits for another member's rule."""
    waiting = members_of(custody.dossier).filter(document__record__rule=None).exclude(pk=custody.pk)
    return _is_bare(custody) and waiting.exists()


def is_protected(custody: Custody) -> bool:
    """Whether the record, or another of its dossier, has anything that keeps it or gives it a date."""
    members = members_of(custody.dossier) if custody.dossier else Custody.objects.filter(pk=custody.pk)
    kept = Q(document__record__rule__isnull=False) | ~Q(override_reason="") | Q(mixed=True)
    kept |= Q(document__questions__rule__isnull=False)  # A rule that it has had.
    events = Event.objects.filter(document__in=members.values("pk"), state=Event.State.RECORDED)
    return members.filter(kept).exists() or events.exists() or bool(held_among([custody.pk]))


def joining_shortens(custody: Custody, dossier: str) -> bool:
    """Whether some record could be erased sooner if this one came into the dossier.

    Members without a rule and holds do not count: they put off an erasure only for the time being.
    """
    if not dossier or _is_bare(custody):
        return False
    alone, members = documents_of([custody.pk]), documents_of_dossier(dossier)
    recorded = Event.objects.filter(state=Event.State.RECORDED)
    if not (recorded.filter(document=custody.pk).exists() or recorded.filter(document__in=members).exists()):
        return False
    sides = [case.ruled() for documents in (alone, members) for case in cases_of(documents)]
    joined = Case()
    for side in sides:
        joined.members |= side.members
        for ours, theirs in ((joined.recorded, side.recorded), (joined.proposed, side.proposed)):
            ours |= {name: max(date, ours.get(name, date)) for name, date in theirs.items()}
    rules = rules_of(sides)
    before = {pk: term for side in sides if side.members for pk, term in side.terms(rules).items()}
    return bool(before) and shortens(before, joined.terms(rules))


def _is_bare(custody: Custody) -> bool:
    """Whether the record has no rule, event or hold."""
    brings = Q(record__rule__isnull=False) | Q(events__isnull=False) | Q(held_by__isnull=False)
    return not documents_of([custody.pk]).filter(brings).exists()


def _catch_up(claim: Claim) -> None:
    with claim.completing():
        catch_up(CHUNK)


# Behind the jobs that unpack, read and extract, so that they have finished filling the dossier.
FILLED = JobKind(
    "filled_dossiers", gettext_lazy("Compute large dossiers’ due dates again"), _catch_up, priority=-5
)
