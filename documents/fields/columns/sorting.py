"""Sort the list by a value. Documents with an unflagged value come first, then the others, newest first."""

import datetime
import json
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from core.cursors import foreign_cursor
from core.encryption import UndecryptableError, decrypt, encrypt
from documents.fields.columns.catalogue import Column
from documents.fields.columns.filtering import Range, Span
from documents.fields.ranking import LAST
from documents.models import Document


class Place(NamedTuple):
    """Where a document stands: by its value's sort key or, without one, by its upload."""

    key: Any
    pk: UUID

    @property
    def ranked(self) -> bool:
        return isinstance(self.key, bytes)


@dataclass(frozen=True)
class Order:
    column: Column
    descending: bool = False
    # What the list's filters say of the column, which spares a walk over values that cannot be listed.
    within: Range | None = None
    complete: bool = False  # Every listed document has a value.

    def __str__(self) -> str:
        return "-" * self.descending + self.column.code

    def apply(self, documents: QuerySet[Document]) -> QuerySet[Document]:
        """Sort a whole selection as the pages are sorted."""
        own = (source.sure().filter(document=OuterRef("pk")) for source in self.column.sources)
        ranks = [Subquery(rows.values("rank")[:1]) for rows in own]
        if not ranks:
            return documents.order_by("-uploaded_at", "-pk" if self.descending else "pk")
        return documents.alias(place=Coalesce(*ranks) if len(ranks) > 1 else ranks[0]).order_by(
            F("place").desc(nulls_last=True) if self.descending else F("place").asc(nulls_last=True),
            Case(When(place__isnull=True, then="uploaded_at")).desc(),
            "-pk" if self.descending else "pk",
        )

    def places(
        self, among: QuerySet[Document] | list[UUID], edge: Place | None, limit: int, *, forwards: bool = True
    ) -> list[Place]:
        """The documents after `edge`, or before it, nearest first. `among` is a query, or a few ids."""
        steps = [self._ranked, self._unranked] if forwards else [self._unranked, self._ranked]
        if edge and edge.ranked != forwards:
            steps = steps[1:]
        found = steps[0](among, edge, limit, forwards)
        if len(steps) > 1 and len(found) < limit:
            found += steps[1](among, None, limit - len(found), forwards)
        return found

    def cursor(self, place: Place) -> str:
        """A place as a cursor. It is encrypted, since a sort key may be a name and addresses are logged."""
        key = place.key.hex() if place.ranked else place.key.isoformat()
        return encrypt(json.dumps(["cursor", str(self), place.ranked, key, str(place.pk)])).rstrip("=")

    def place_of(self, cursor: str) -> Place:
        """The place that a cursor stands for. Raises RefusedError."""
        try:
            purpose, order, ranked, key, pk = json.loads(decrypt(cursor + "=" * (-len(cursor) % 4)))
        except (UndecryptableError, ValueError, TypeError):
            raise foreign_cursor() from None
        if (purpose, order) != ("cursor", str(self)):
            raise foreign_cursor()
        return Place(bytes.fromhex(key) if ranked else datetime.datetime.fromisoformat(key), UUID(pk))

    def _ranked(
        self, among: QuerySet[Document] | list[UUID], edge: Place | None, limit: int, forwards: bool
    ) -> list[Place]:
        """The documents that have a value, by one walk along the index for each of the column's fields."""
        down, found = self.descending == forwards, []
        past, sign = ("lt", "-") if down else ("gt", "")
        for source in self.column.sources:
            if not (span := self.within.span_of(source) if self.within else Span(b"", LAST)):
                continue
            rows = source.sure()
            if isinstance(among, list):
                rows = rows.filter(document__in=among)
            else:
                rows = rows.filter(Exists(among.filter(pk=OuterRef("document"))))
            if edge:
                span = span.within(Span(b"", edge.key) if down else Span(edge.key, LAST))
                rows = rows.filter(~Q(rank=edge.key) | Q((f"document__{past}", edge.pk)))
            rows = rows.filter(rank__range=span).order_by(f"{sign}rank", f"{sign}document_id")
            found += [
                Place(bytes(rank or b""), pk) for rank, pk in rows.values_list("rank", "document")[:limit]
            ]
        return sorted(found, reverse=down)[:limit]

    def _unranked(
        self, among: QuerySet[Document] | list[UUID], edge: Place | None, limit: int, forwards: bool
    ) -> list[Place]:
        """The documents that have no unflagged value, by their upload."""
        if self.complete:
            return []
        rows = Document.objects.filter(pk__in=among) if isinstance(among, list) else among
        for source in self.column.sources:
            rows = rows.filter(~Exists(source.sure().filter(document=OuterRef("pk"))))
        down = self.descending == forwards
        if edge:
            tied = Q(("pk__lt" if down else "pk__gt", edge.pk))
            reached = Q(("uploaded_at__lte" if forwards else "uploaded_at__gte", edge.key))
            rows = rows.filter(reached, ~Q(uploaded_at=edge.key) | tied)
        rows = rows.order_by("-uploaded_at" if forwards else "uploaded_at", "-pk" if down else "pk")
        return [Place(*row) for row in rows.values_list("uploaded_at", "pk")[:limit]]
