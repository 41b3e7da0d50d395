"""A page of the list, at a cost that does not grow with the collection: no OFFSET and no full count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from core.models import User
from documents.access import documents_for, visible
from documents.fulltext.engines import find_entries
from documents.fulltext.words import Term, parse_query
from documents.listing import COUNT_UP_TO, Tally, find_documents, sort_key, tally
from documents.models import Document, SearchEntry
from documents.search.snippets import find_snippets

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    documents: list[Document] = field(default_factory=list)
    total: Tally = field(default_factory=Tally)
    has_previous: bool = False
    has_next: bool = False
    cursors: tuple[str, str] | None = (
        None  # Of its two ends, where the documents' ids do not tell their places.
    )

    @property
    def edges(self) -> tuple[str, str]:
        return self.cursors or (str(self.documents[0].pk), str(self.documents[-1].pk))


def find_page(
    filters: Mapping[str, Any], edge: UUID | None = None, *, forwards: bool = True, viewer: User | None = None
) -> Page:
    """The documents that follow `edge` in the list, or those before it. A search adds a `snippet`."""
    among = visible(viewer, find_documents({**filters, "q": ""}))
    if edge and not documents_for(viewer).filter(pk=edge).exists():
        edge, forwards = None, True
    terms = parse_query(filters.get("q") or "")
    if terms:
        rows, total = _searched(among, terms, edge, forwards)
    else:
        rows, total = _listed(among, sort_key(filters), edge, forwards), tally(among)
    if edge and not rows:
        return find_page(filters, viewer=viewer)  # Its neighbours have gone, or no longer fit the filters.
    more, rows = len(rows) > PAGE_SIZE, with_snippets(rows[:PAGE_SIZE], filters)
    if forwards:
        return Page(rows, total, edge is not None, more)
    return Page(rows[::-1], total, more, True)


def first_matches(filters: Mapping[str, Any], viewer: User | None) -> list[UUID]:
    """The ids of the documents that fit the filters, in no order, and at most `COUNT_UP_TO` plus one."""
    among = visible(viewer, find_documents({**filters, "q": ""}))
    if terms := parse_query(filters.get("q") or ""):
        return [pk for _entry, pk in find_entries(terms, among, COUNT_UP_TO + 1)]
    return list(among.order_by().values_list("pk", flat=True)[: COUNT_UP_TO + 1])


def with_snippets(documents: list[Document], filters: Mapping[str, Any]) -> list[Document]:
    if terms := parse_query(filters.get("q") or ""):
        snippets = find_snippets([document.pk for document in documents], terms)
        for document in documents:
            document.snippet = snippets.get(document.pk)  # type: ignore[attr-defined]
    return documents


def _listed(among: QuerySet[Document], key: str, edge: UUID | None, forwards: bool) -> list[Document]:
    if edge:
        value = Document.objects.filter(pk=edge).values_list(key, flat=True).first()
        if value is None:
            return []
        past = "lt" if forwards else "gt"
        # The first condition is implied by the second, but it is the one that an index can seek.
        among = among.filter(
            Q((f"{key}__{past}e", value)), Q((f"{key}__{past}", value)) | Q((f"pk__{past}", edge))
        )
    return loaded(
        list((among if forwards else among.reverse()).values_list("pk", flat=True)[: PAGE_SIZE + 1])
    )


def _searched(
    among: QuerySet[Document], terms: Sequence[Term], edge: UUID | None, forwards: bool
) -> tuple[list[Document], Tally]:
    beyond = SearchEntry.objects.filter(document=edge).values_list("pk", flat=True).first() if edge else None
    if edge and beyond is None:
        return [], Tally()
    found = find_entries(terms, among, COUNT_UP_TO + 1)
    total = Tally(len(found))
    if total.capped:
        found = find_entries(terms, among, PAGE_SIZE + 1, newest_first=forwards, beyond=beyond)
    else:
        # Asked for the order, PostgreSQL may walk the whole table in search of a rare word.
        found = sorted(found, reverse=forwards)
        if beyond is not None:
            found = [row for row in found if (row[0] < beyond if forwards else row[0] > beyond)]
    return loaded([pk for _, pk in found[: PAGE_SIZE + 1]]), total


def loaded(ids: list[UUID]) -> list[Document]:
    documents = Document.objects.select_related("template_class").in_bulk(ids)
    return [documents[pk] for pk in ids if pk in documents]
