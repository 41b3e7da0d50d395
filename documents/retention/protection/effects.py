"""Previewing what an act would do to terms, by doing it and rolling it back."""

import datetime
import uuid
from collections.abc import Callable, Iterable, Mapping

from django.db import transaction

from documents.retention.custody.scheduling import terms_of
from documents.retention.custody.terms import State, Term
from documents.retention.models import Destination

Terms = Mapping[uuid.UUID, Term]


def terms_after(ids: Iterable[uuid.UUID], act: Callable[[], object]) -> Terms:
    """The terms that the documents and their dossiers would have. Nothing of the act is stored."""
    with transaction.atomic():
        act()
        terms = terms_of(ids)
        transaction.set_rollback(True)
    return terms


def shortens(before: Terms, after: Terms) -> bool:
    """Whether any record in both could be erased sooner."""
    return any(_last_day(after[pk]) < _last_day(before[pk]) for pk in before.keys() & after.keys())


def _last_day(term: Term) -> tuple[bool, datetime.date]:
    """A key that sorts terms from the soonest erasable to the permanent."""
    if term.destination == Destination.PERMANENT:
        return True, datetime.date.max
    return False, datetime.date.min if term.state == State.NO_RULE else term.ends_on or datetime.date.max
