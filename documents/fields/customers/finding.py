"""Which documents belong on a customer's page. Each search stops at a limit, however common the number."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from core.models import User
from core.text import fold
from documents.access import documents_for, visible
from documents.fields.extraction.values import written
from documents.fields.models import Field, Type, Value
from documents.fields.ranking import rank_of
from documents.fulltext.engines import find_entries
from documents.fulltext.words import Term, as_term
from documents.models import Document, SearchEntry

FEW = 1000
"""Up to so many matches are all fetched and then sorted. More are read from the index in its order."""
MOST_LOOKS = 500  # SQLite takes no longer chain of conditions than twice this.

_NAMES_A_NUMBER = re.compile(r"cpf|cnpj|doc|tax")


class Found(NamedTuple):
    ids: list[UUID]  # Newest first.
    next: UUID | None  # The document after which the next page starts.


def term_for(number: str) -> Term:
    return as_term(written(Type.CPF_CNPJ, number))


def values_with(user: User | None, number: str) -> QuerySet[Value]:
    """The unflagged values that are this CPF or CNPJ, also in text fields whose name suggests one."""
    as_text = Q(rank__in=_ranks(Type.TEXT, number), key__regex=_NAMES_A_NUMBER.pattern)
    rows = visible(user, Value.objects).filter(Q(rank__in=_ranks(Type.CPF_CNPJ, number)) | as_text)
    # Given flag="", SQLite would go through the index of flags, and so through every value.
    return rows.filter(document__binned_at=None).exclude(flag__gt="")


def holding_documents(user: User | None, number: str, limit: int, after: UUID | None = None) -> Found:
    """The documents in which the number is a value."""
    values = values_with(user, number)
    # A person's value may have outlived its field.
    named, orphans = (
        list(values.filter(some).values_list("document", flat=True)[: FEW + 1])
        for some in (_in_known_fields(number), Q(field=None))
    )
    beyond = _entry_of(user, after)
    if len(named) + len(orphans) > FEW:
        among = documents_for(user).filter(Exists(values.filter(document=OuterRef("pk"))))
        rows = find_entries([term_for(number)], among, limit + 1, newest_first=True, beyond=beyond)
    else:
        entries = SearchEntry.objects.filter(document__in=named + orphans)
        rows = _newest(list(entries.values_list("pk", "document")), beyond)
    return _cut([pk for _entry, pk in rows], limit)


def mentioning_documents(
    user: User | None, number: str, limit: int, after: UUID | None = None, *, besides: Collection[UUID] = ()
) -> Found:
    """The documents that only have the number in their text. A page may be empty and still have a next."""
    hits = matching(term_for(number), documents_for(user), _entry_of(user, after))
    held = values_with(user, number).filter(document__in=hits.ids).values_list("document", flat=True)
    shown_elsewhere = {*held, *besides}
    found = _cut([pk for pk in hits.ids if pk not in shown_elsewhere], limit)
    return Found(found.ids, found.next or hits.next)


def matching(term: Term, among: QuerySet[Document], beyond: int | None = None) -> Found:
    """The newest `FEW` documents with the term."""
    # Asked for the order at once, PostgreSQL may walk the whole table in search of a rare word.
    rows = find_entries([term], among, FEW + 1)
    if len(rows) > FEW:
        rows = find_entries([term], among, FEW + 1, newest_first=True, beyond=beyond)
    return _cut([pk for _entry, pk in _newest(rows, beyond)], FEW)


def _ranks(type: str, number: str) -> list[bytes | None]:
    spellings = (number, written(Type.CPF_CNPJ, number)) if type == Type.TEXT else (number,)
    return [rank_of(type, text) for text in spellings]


def _in_known_fields(number: str) -> Q:
    """A filter for the number in each field that may hold one, written so that the index is used."""
    fields = Field.objects.filter(type__in=[Type.CPF_CNPJ, Type.TEXT]).order_by()
    known = {(fold(name), type) for name, type in fields.values_list("name", "type").distinct()}
    looks = [
        Q(key=key, flag="", rank=rank)
        for key, type in sorted(known)
        if type == Type.CPF_CNPJ or _NAMES_A_NUMBER.search(key)
        for rank in _ranks(type, number)
    ]
    return Q(*looks[:MOST_LOOKS], pk__in=[], _connector=Q.OR)


def _entry_of(user: User | None, document: UUID | None) -> int | None:
    """The id of a document's search entry. None if it has been erased, so that paging starts again."""
    entries = visible(user, SearchEntry.objects).filter(document=document)
    return entries.values_list("pk", flat=True).first() if document else None


def _newest(rows: Sequence[tuple[int, UUID]], beyond: int | None) -> list[tuple[int, UUID]]:
    return sorted((row for row in rows if beyond is None or row[0] < beyond), reverse=True)


def _cut(ids: list[UUID], limit: int) -> Found:
    return Found(ids[:limit], ids[limit - 1] if len(ids) > limit else None)
