"""How long a record is kept, from its rule and its events. Nothing here reads the database."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.text import fold
from documents.retention.custody.dates import add_months, today
from documents.retention.models import Destination, Rule
from documents.retention.ordering import ROUTINE_EVENTS

FILING, TRANSFER = "Arquivamento", "transferencia"
_FILLERS = {"apos", "ate", "after", "until", "a", "as", "o", "os", "the"}
_SEVERAL = re.compile(r"(?:mais recente|ultim[oa]|latest|later|last) (?:entre|dentre|of) ")


class State(models.TextChoices):
    NO_RULE = "no_rule", _("No rule is confirmed")
    DOSSIER = "dossier", _("Another record of its dossier has no rule")
    INCOMPLETE = "incomplete", _("A rule must be completed")
    EVENT = "event", _("Waits for an event")
    PROPOSAL = "proposal", _("A later event is proposed")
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
    """A phase includes the day on which it ends. Only the state DATED has `ends_on`."""

    state: State = State.NO_RULE
    current_ends_on: datetime.date | None = None
    ends_on: datetime.date | None = None
    destination: str = ""
    awaited: str = ""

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
        return self.phase == Phase.DUE

    @property
    def destination_label(self) -> str:
        return str(Destination(self.destination).label) if self.destination else ""


def term_under(rule: Rule, events: Sequence[Happening], own_date: datetime.date | None = None) -> Term:
    """An event that the rule names starts a phase, and any later one puts that start off.

    No phase starts before the document's own date, which by itself starts nothing.
    """
    first, second = event_key(rule.current_event), event_key(rule.intermediate_event)
    second_is_own = second not in ROUTINE_EVENTS and second != first
    later_phase = {TRANSFER, second} if second_is_own else {TRANSFER} - {first}
    early = [event for event in events if event_key(event.name) not in later_phase]
    waiting = Term(State.INCOMPLETE if rule.to_complete else State.EVENT, destination=rule.destination)
    if not any(_starts(first, event) for event in early):
        return replace(waiting, awaited=rule.current_event or FILING)
    start = max([event.date for event in early] + [own_date or datetime.date.min])
    current_ends_on = add_months(start, rule.current_months or 0)
    if rule.current_months is None and first in ROUTINE_EVENTS:
        return replace(waiting, state=State.INCOMPLETE)
    waiting = replace(waiting, current_ends_on=current_ends_on)
    if rule.to_complete or not rule.destination:
        return replace(waiting, state=State.INCOMPLETE)
    if not second_is_own:
        moves = [event.date for event in events if event_key(event.name) == TRANSFER]
        second_start = max([current_ends_on, *moves]) if rule.intermediate_months else current_ends_on
    elif dates := [event.date for event in events if _starts(second, event)]:
        second_start = max(start, *dates)
    else:
        return replace(waiting, awaited=rule.intermediate_event)
    ends_on = max(current_ends_on, add_months(second_start, rule.intermediate_months or 0))
    return Term(State.DATED, current_ends_on, ends_on, rule.destination)


def overridden(term: Term, until: datetime.date | None, permanent: bool, *, unchanged: bool) -> Term:
    """Once the rule or the date that it replaced has changed, an override can only lengthen."""
    if permanent:
        term = replace(term, destination=Destination.PERMANENT)
    if until is None or term.state == State.INCOMPLETE:
        return term
    if unchanged:
        return Term(State.DATED, min(term.current_ends_on or until, until), until, term.destination)
    return replace(term, ends_on=max(term.ends_on, until)) if term.ends_on else term


def longest(terms: Sequence[Term]) -> Term:
    """What a dossier shares. While one member has no date, none has."""
    destinations = {term.destination for term in terms}
    destination = Destination.PERMANENT if Destination.PERMANENT in destinations else max(destinations)
    current = [term.current_ends_on for term in terms if term.current_ends_on]
    current_ends_on = max(current) if len(current) == len(terms) else None
    if undated := [term for term in terms if term.ends_on is None]:
        worst = min(undated, key=lambda term: (State.values.index(term.state), term.awaited))
        state = State.DOSSIER if worst.state == State.NO_RULE else worst.state
        return Term(state, current_ends_on, None, destination, worst.awaited)
    return Term(State.DATED, current_ends_on, max(t.ends_on for t in terms if t.ends_on), destination)


@lru_cache(maxsize=2048)
def event_key(name: str) -> str:
    """Case, accents, punctuation and words such as "após a" do not tell events apart."""
    return " ".join(word for word in re.findall(r"\w+", fold(name)) if word not in _FILLERS)


def _starts(wanted: str, event: Happening) -> bool:
    """Any event shows that a record was filed. "The latest of…" takes each event that it names."""
    key = event_key(event.name)
    if wanted in ROUTINE_EVENTS or key == wanted:
        return True
    return bool(_SEVERAL.match(wanted)) and len(key) > 2 and f" {key} " in f"{wanted} "
