"""What a change of rule or schedule would do to the records, before it is made."""

import datetime
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from heapq import nsmallest

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.models import User
from documents.models import Document
from documents.retention.custody.cases import cases_of, rules_of
from documents.retention.custody.dates import today
from documents.retention.custody.scheduling import and_dossiers
from documents.retention.custody.sharing import other_units_among, own_terms
from documents.retention.custody.terms import State, Term
from documents.retention.models import Destination, Rule

Change = tuple[uuid.UUID, Term, Term]

SHOWN = 10
# The harmful ones first.
EFFECTS = {
    "newly_due": _("Become due for elimination at once"),
    "to_elimination": _("Lose permanent custody"),
    "no_rule": _("Lose their rule"),
    "earlier": _("End earlier"),
    "dated": _("Get a date"),
    "later": _("End later"),
    "undated": _("Lose their date"),
    "to_permanent": _("Go to permanent custody"),
}
HARMFUL = ("newly_due", "to_elimination", "no_rule", "earlier", "dated")


@dataclass
class Impact:
    """How many records a change affects in each of the ways in EFFECTS, with examples."""

    records: int = 0  # Under the rules, or in a dossier with one that is.
    counts: Counter[str] = field(default_factory=Counter)
    changes: list[Change] = field(default_factory=list)  # The most harmful few.

    @property
    def harmful(self) -> bool:
        return any(self.counts[name] for name in HARMFUL)

    def add(self, changes: Iterable[Change]) -> None:
        """Count more records, each with its term before and after."""
        day, order, ranked = today(), list(EFFECTS), []
        for pk, before, after in changes:
            self.records += 1
            if effects := list(_effects(before, after, day)):
                self.counts.update(effects)
                ranked.append((pk, before, after))

        def harm(change: Change) -> tuple[int, datetime.date, uuid.UUID]:
            pk, before, after = change
            worst = next(_effects(before, after, day), order[-1])
            return order.index(worst), after.ends_on or datetime.date.max, pk

        self.changes = nsmallest(SHOWN, self.changes + ranked, key=harm)

    def effects(self) -> list[tuple[object, int]]:
        return [(label, self.counts[name]) for name, label in EFFECTS.items() if self.counts[name]]

    def examples(self) -> list[tuple[Document, Term, Term]]:
        documents = Document.objects.in_bulk([pk for pk, _before, _after in self.changes])
        return [(documents[pk], before, after) for pk, before, after in self.changes if pk in documents]


def impact_of(
    instead: Mapping[int, Rule | None], among: QuerySet[Document] | None = None, viewer: User | None = None
) -> Impact:
    """The effect of putting other rules, or none, in the place of those with these ids. Stores nothing.

    With `among`, only those documents change their rule. Their dossiers feel it all the same.
    """
    impact, only = Impact(), None
    records = Document.with_binned.filter(record__rule__in=list(instead))
    if among is not None:
        records = records.filter(pk__in=among.values("pk"))
        only = set(records.values_list("pk", flat=True))
    others = set(other_units_among(viewer, records).values_list("pk", flat=True))
    impact.add(one for one in changes_in(and_dossiers(records), instead, only) if one[0] not in others)
    return impact


def impact_between(
    before: Mapping[uuid.UUID, Term], after: Mapping[uuid.UUID, Term], viewer: User | None = None
) -> Impact:
    """The difference between two results of `terms_of`, for the viewer's records that are in both."""
    impact = Impact()
    impact.add((pk, before[pk], term) for pk, term in own_terms(viewer, after).items() if pk in before)
    return impact


def changes_in(
    documents: QuerySet[Document], instead: Mapping[int, Rule | None], only: set[uuid.UUID] | None = None
) -> Iterator[Change]:
    """Each document's term now, and once the rules in `instead` have replaced the stored ones.

    With `only`, just those documents change their rule.
    """
    cases = cases_of(documents)
    # A stand-in goes by the negative of the id, since one dossier may have both it and the stored rule.
    rules = {**rules_of(cases), **{-pk: rule for pk, rule in instead.items()}}
    for case in cases:
        members = {
            pk: member._replace(rule=-member.rule)
            for pk, member in case.members.items()
            if member.rule and member.rule in instead and (only is None or pk in only)
        }
        after = replace(case, members=case.members | members).terms(rules)
        yield from ((pk, term, after[pk]) for pk, term in case.terms(rules).items())


def _effects(before: Term, after: Term, day: datetime.date) -> Iterator[str]:
    was_kept, is_kept = (
        before.destination == Destination.PERMANENT,
        after.destination == Destination.PERMANENT,
    )
    if after.is_due_on(day) and not before.is_due_on(day):
        yield "newly_due"
    if was_kept and not is_kept:
        yield "to_elimination"
    if after.state == State.NO_RULE != before.state:
        yield "no_rule"
    elif bool(before.ends_on) != bool(after.ends_on):
        yield "dated" if after.ends_on else "undated"
    elif before.ends_on and after.ends_on and before.ends_on != after.ends_on:
        yield "earlier" if after.ends_on < before.ends_on else "later"
    if is_kept and not was_kept:
        yield "to_permanent"
