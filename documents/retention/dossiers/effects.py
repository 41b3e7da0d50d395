"""Previewing a change to dossiers, by making it and rolling it back."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from core.models import User
from documents.retention.custody.impact import Impact, impact_between
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import chunks, lock_custody, terms_of, with_dossiers
from documents.retention.custody.sharing import own_terms
from documents.retention.custody.terms import State
from documents.retention.protection.effects import Terms, shortens


@dataclass(frozen=True)
class Effect:
    impact: Impact
    freed: int  # Records that only their dossier kept, and that could then be erased.
    shortens: bool

    @property
    def seen(self) -> str:
        """A summary that the confirming form posts back. It counts only while the effect is the same."""
        ends = sorted({str(after.ends_on) for _pk, _before, after in self.impact.changes})
        return repr([self.impact.records, self.freed, sorted(self.impact.counts.items()), ends])


@transaction.atomic
def effect_of(act: Callable[[], object], members: list[uuid.UUID], viewer: User | None = None) -> Effect:
    """Run `act`, roll it back, and return what it did to the terms of the dossiers of `members`."""
    lock_custody()
    concerned = list(with_dossiers(members).values_list("pk", flat=True))
    with transaction.atomic():
        act()
        after = own_terms(viewer, terms_of(concerned))
        still_kept = _kept_by_dossier(after)
        transaction.set_rollback(True)
    before = terms_of(after)
    freed = _erasable(after, _kept_by_dossier(after) - still_kept)
    return Effect(impact_between(before, after), freed, bool(freed) or shortens(before, after))


def _kept_by_dossier(ids: Iterable[uuid.UUID]) -> set[uuid.UUID]:
    """The records that their dossier protects: it is mixed, or they have no rule and a mate has one."""
    kept: set[uuid.UUID] = set()
    for chunk in chunks(ids):
        members = Custody.objects.filter(pk__in=chunk).exclude(dossier="")
        ruled = Custody.objects.filter(
            dossier__in=members.values("dossier"), document__record__rule__isnull=False
        )
        shares = Q(document__record__rule=None, dossier__in=ruled.values("dossier"))
        kept.update(members.filter(Q(mixed=True) | shares).values_list("pk", flat=True))
    return kept


def _erasable(terms: Terms, ids: set[uuid.UUID]) -> int:
    return sum(terms[pk].is_due or terms[pk].state == State.NO_RULE for pk in ids)
