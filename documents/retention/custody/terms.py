"""How long a record is kept, from its rule, its events and its holds. Nothing here reads the database."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from documents.retention.custody.dates import today
from documents.retention.custody.suspension import OPEN, Span, merged, period_end
from documents.retention.models import Destination, Rule
from documents.retention.starting import FILING, ROUTINE_EVENTS, TRANSFER, awaited_keys, event_key, starts


class State(models.TextChoices):
    """Whether a term has a final date, or else why it has none."""

    NO_RULE = "no_rule", _("No rule is confirmed")
    DOSSIER = "dossier", _("Another record of its dossier has no rule")
    INCOMPLETE = "incomplete", _("A rule must be completed")
    EVENT = "event", _("Waits for an event")
    PROPOSAL = "proposal", _("A later event is proposed")
    SUSPENDED = "suspended", _("The period is suspended by a legal hold")
    DATED = "dated", _("Has a date")


class Phase(models.TextChoices):
    CURRENT = "current", _("Current phase")
    INTERMEDIATE = "intermediate", _("Intermediate phase")
    DUE = "due", _("Due for elimination")
    PERMANENT = "permanent", _("Due for permanent custody")


class Happening(NamedTuple):
    name: str
    date: datetime.date


@dataclass(frozen=True)
class Term:
    """A record's dates and destination.

    A phase includes the day on which it ends. Only the state DATED has `ends_on`.
    """

    state: State = State.NO_RULE
    current_ends_on: datetime.date | None = None
    ends_on: datetime.date | None = None
    destination: str = ""
    awaited: str = ""
    suspended_days: int = 0  # What holds have added to `ends_on`.

    @property
    def phase(self) -> Phase:
        day = today()
        if self.ends_on and day > self.ends_on:
            return Phase.DUE if self.destination == Destination.ELIMINATION else Phase.PERMANENT
        return Phase.INTERMEDIATE if self.current_ends_on and day > self.current_ends_on else Phase.CURRENT

    @property
    def next_date(self) -> datetime.date | None:
        """The last day of the phase that it is in, or of the last one."""
        return self.current_ends_on if self.phase == Phase.CURRENT else self.ends_on

    @property
    def is_due(self) -> bool:
        return self.is_due_on(today())

    def is_due_on(self, day: datetime.date) -> bool:
        return self.ends_on is not None and day > self.ends_on and self.destination == Destination.ELIMINATION

    @property
    def destination_label(self) -> str:
        return str(Destination(self.destination).label) if self.destination else ""


def term_under(
    rule: Rule, events: Sequence[Happening], own_date: datetime.date | None = None, held: Iterable[Span] = ()
) -> Term:
    """Compute the term that a rule gives from a record's events.

    An event that the rule names starts a phase, and any later event puts that start off. No phase starts
    before the document's own date, which by itself starts nothing. Where the rule says so, the days that are
    `held` do not count.
    """
    first, second = awaited_keys(rule)
    keyed = [(event_key(event.name), event.date) for event in events]
    later_phase = {TRANSFER, second} if second else {TRANSFER} - {first}
    early = [(key, date) for key, date in keyed if key not in later_phase]
    if not any(starts(first, key) for key, _date in early):
        state = State.INCOMPLETE if rule.to_complete else State.EVENT
        return Term(state, destination=rule.destination, awaited=rule.current_event or FILING)
    if rule.current_months is None and first in ROUTINE_EVENTS:
        return Term(State.INCOMPLETE, destination=rule.destination)
    start = max([date for _key, date in early] + [own_date or datetime.date.min])
    spans = merged(held) if rule.suspended_by_holds else ()
    current, later = rule.current_months or 0, rule.intermediate_months or 0
    current_end = period_end(start, (current,), spans)
    current_ends_on = None if current_end == OPEN else current_end
    if rule.to_complete or not rule.destination:
        return Term(State.INCOMPLETE, current_ends_on, None, rule.destination)
    # The term ends with the last of these, each a start and the months that follow it.
    runs: list[tuple[datetime.date, tuple[int, ...]]]
    if not second:
        runs = [(start, (current, later))]
        runs += [(date, (later,)) for key, date in keyed if key == TRANSFER and later]
    elif dates := [date for key, date in keyed if starts(second, key)]:
        runs = [(start, (current,)), (max(start, *dates), (later,))]
    else:
        return Term(State.EVENT, current_ends_on, None, rule.destination, rule.intermediate_event)
    ends_on = max(period_end(*run, spans) for run in runs)
    if ends_on == OPEN:
        return Term(State.SUSPENDED, current_ends_on, None, rule.destination)
    added = (ends_on - max(period_end(*run, ()) for run in runs)).days if spans else 0
    return Term(State.DATED, current_ends_on, ends_on, rule.destination, suspended_days=added)


def overridden(term: Term, until: datetime.date | None, permanent: bool, *, unchanged: bool) -> Term:
    """Apply an archivist's override to a term.

    It can shorten the term only while the rule, and the date that it replaced, are `unchanged`.
    """
    if permanent:
        term = replace(term, destination=Destination.PERMANENT)
    if until is None or term.state in (State.INCOMPLETE, State.SUSPENDED):
        return term
    if unchanged:
        return Term(State.DATED, min(term.current_ends_on or until, until), until, term.destination)
    return replace(term, ends_on=until, suspended_days=0) if term.ends_on and term.ends_on < until else term


def longest(terms: Sequence[Term]) -> Term:
    """The term that a dossier's members share: the longest. While one member has no date, none has."""
    if len(terms) == 1 and terms[0].state != State.NO_RULE:
        return terms[0]
    destinations = {term.destination for term in terms}
    destination = Destination.PERMANENT if Destination.PERMANENT in destinations else max(destinations)
    current = [term.current_ends_on for term in terms if term.current_ends_on]
    current_ends_on = max(current) if len(current) == len(terms) else None
    if undated := [term for term in terms if term.ends_on is None]:
        order = list(State)
        worst = min(undated, key=lambda term: (order.index(term.state), term.awaited))
        state = State.DOSSIER if worst.state == State.NO_RULE else worst.state
        return Term(state, current_ends_on, None, destination, worst.awaited)
    ends_on, added = max((term.ends_on, term.suspended_days) for term in terms)
    return Term(State.DATED, current_ends_on, ends_on, destination, suspended_days=added)
