"""What a confined user sees of, and may do to, a dossier or a hold that other units share."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.db.models import QuerySet

from core.access import require_every_unit
from core.models import Unit, User
from documents.access import Row, seen_by, visible
from documents.models import Document
from documents.retention.custody.cases import cases_of, rules_of
from documents.retention.custody.scheduling import and_dossiers, chunks, documents_of, with_dossiers
from documents.retention.custody.terms import Term
from documents.retention.protection.effects import Terms, shortens


def of_own_units(user: User | None, rows: QuerySet[Row]) -> QuerySet[Row]:
    """Narrow holds or users to those that are confined to some of the user's units.

    For a user who is not confined, nothing is left out.
    """
    if user is None or not user.is_confined:
        return rows
    return rows.exclude(units=None).exclude(units__in=Unit.objects.exclude(name__in=user.unit_names))


def own_terms(user: User | None, terms: Mapping[uuid.UUID, Term]) -> Terms:
    """Leave out the terms of other units' documents."""
    if not seen_by(user):
        return terms
    own = (visible(user, documents_of(chunk)).values_list("pk", flat=True) for chunk in chunks(terms))
    return {pk: terms[pk] for ids in own for pk in ids}


def other_units_among(user: User | None, documents: QuerySet[Document]) -> QuerySet[Document]:
    """The documents, and the members of their dossiers, that the user may not see."""
    return and_dossiers(documents).exclude(own) if (own := seen_by(user)) else documents.none()


def require_own_dossiers(user: User | None, documents: QuerySet[Document]) -> None:
    """Refuse an act that may shorten the documents' protection, if another unit's record shares it."""
    if other_units_among(user, documents).exists():
        require_every_unit(user)


@contextmanager
def sparing_other_units(user: User | None, selections: Iterable[QuerySet[Document]]) -> Iterator[None]:
    """Refuse what is done inside, if it lets another unit's record in these dossiers go sooner.

    Call under `lock_custody`, in a transaction that the refusal takes back.
    """
    others = [pk for some in selections for pk in other_units_among(user, some).values_list("pk", flat=True)]
    before = _lasting_terms(others)
    yield
    if shortens(before, _lasting_terms(others)):
        require_every_unit(user)


def _lasting_terms(ids: list[uuid.UUID]) -> Terms:
    """The records' terms without holds and members that have no rule, either of which could hide a change."""
    terms: dict[uuid.UUID, Term] = {}
    for chunk in chunks(ids):
        cases = [case.ruled() for case in cases_of(with_dossiers(chunk))]
        rules = rules_of(cases)
        terms |= {pk: term for case in cases if case.members for pk, term in case.terms(rules).items()}
    return {pk: terms[pk] for pk in ids if pk in terms}
