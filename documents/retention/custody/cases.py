"""Loading all that records' terms depend on, in a few queries, and computing the terms from it."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from django.db.models import QuerySet
from django.db.models.functions import Coalesce, Greatest

from documents.models import Document
from documents.retention.custody.models import Event, HeldDocument, Hold
from documents.retention.custody.suspension import Span, span_of
from documents.retention.custody.terms import Happening, State, Term, longest, overridden, term_under
from documents.retention.models import Rule

OWN_DATE = Greatest(Coalesce("date", "custody__former_date"), Coalesce("custody__former_date", "date"))
_OVERRIDE = [f"custody__override_{name}" for name in ("until", "permanent", "rule", "replaces")]
_NO_TERM = Term()


class Member(NamedTuple):
    """What one record's term depends on, apart from its case. Equal members are computed once."""

    rule: int | None
    date: datetime.date | None
    until: datetime.date | None
    permanent: bool | None
    overridden_rule: int | None
    replaced: datetime.date | None


@dataclass
class Case:
    """The records that share a term, with their events and holds: a dossier, or a record that is in none.

    Members in the bin still count, because anyone can put one there.
    """

    members: dict[uuid.UUID, Member] = field(default_factory=dict)
    # Of the events of one name, only the latest counts.
    recorded: dict[str, datetime.date] = field(default_factory=dict)
    proposed: dict[str, datetime.date] = field(default_factory=dict)
    held: set[Span] = field(default_factory=set)

    def terms(self, rules: Mapping[int, Rule | None]) -> dict[uuid.UUID, Term]:
        """Each member's term, given the rules by their ids."""
        own = {
            member: self._own_term(member, rule) if (rule := rules.get(member.rule or 0)) else _NO_TERM
            for member in set(self.members.values())
        }
        shared = longest(list(own.values()))
        return {pk: _NO_TERM if own[member] is _NO_TERM else shared for pk, member in self.members.items()}

    def ruled(self) -> Self:
        """A copy without holds and members that have no rule, which delay the term only for a while."""
        return replace(self, members={pk: one for pk, one in self.members.items() if one.rule}, held=set())

    def by_rule(self, member: Member, rule: Rule, *, proposals: bool = False) -> Term:
        """The term that a rule gives a member from the case's events and holds, ignoring any override."""
        events = [*self.recorded.items(), *(self.proposed.items() if proposals else ())]
        return term_under(rule, [Happening(*event) for event in events], member.date, self.held)

    def _own_term(self, member: Member, rule: Rule) -> Term:
        term = self.by_rule(member, rule)
        # An endorsement may have extended the cover, so neither the rule's date nor an override of it stands.
        in_doubt = bool(self.proposed) and self.by_rule(member, rule, proposals=True).ends_on != term.ends_on
        if in_doubt and term.ends_on:
            term = replace(term, state=State.PROPOSAL, ends_on=None, suspended_days=0)
        unchanged = not in_doubt and (member.overridden_rule, member.replaced) == (rule.pk, term.ends_on)
        return overridden(term, member.until, bool(member.permanent), unchanged=unchanged)


def cases_of(documents: QuerySet[Document]) -> list[Case]:
    """Load the cases of these documents, which must include every member of their dossiers."""
    cases: dict[object, Case] = defaultdict(Case)
    case_of: dict[uuid.UUID, Case] = {}
    rows = documents.order_by().values_list("pk", "custody__dossier", "record__rule", OWN_DATE, *_OVERRIDE)
    for pk, dossier, *own in rows:
        case = case_of[pk] = cases[dossier or pk]
        case.members[pk] = Member(*own)
    events = Event.objects.filter(document__in=documents).exclude(state=Event.State.WITHDRAWN).order_by()
    for pk, state, name, date in events.values_list("document", "state", "name", "date"):
        if pk in case_of:
            latest = case_of[pk].recorded if state == Event.State.RECORDED else case_of[pk].proposed
            latest[name] = max(date, latest.get(name, date))
    if held := list(HeldDocument.objects.filter(document__in=documents).values_list("document", "hold")):
        holds = Hold.objects.only("placed_at", "released_at").in_bulk({hold for _pk, hold in held})
        spans = {pk: span_of(hold.placed_at, hold.released_at) for pk, hold in holds.items()}
        for pk, hold in held:
            if pk in case_of and hold in spans:
                case_of[pk].held.add(spans[hold])
    return list(cases.values())


def rules_of(cases: Iterable[Case]) -> dict[int, Rule]:
    return Rule.objects.in_bulk({member.rule for case in cases for member in case.members.values()} - {None})
