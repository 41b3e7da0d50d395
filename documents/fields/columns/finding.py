"""The documents that an address asks for: counted, a page at a time, or all of them."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext as _

from core.cursors import Paging, page_of
from core.errors import RefusedError
from core.models import User
from core.web import valid_ids
from documents.access import visible
from documents.fields.columns.addresses import NO_COLUMNS
from documents.fields.columns.asking import Asked
from documents.fields.columns.filtering import in_doubt
from documents.fields.columns.sorting import Order, Place
from documents.fields.doctypes.business import values_by_document
from documents.fields.models import Value
from documents.fields.reports import typed_cell
from documents.fields.values import public_value
from documents.listing import COUNT_UP_TO, Tally, find_documents, in_classes, sort_key
from documents.models import UNSURE, Document, Status
from documents.search import paging
from documents.search.paging import Page, first_matches, loaded


class Found:
    """The `search.lists.Listing` of an address. Raises RefusedError for one with a fault."""

    def __init__(self, asked: Asked, also: Q | None = None) -> None:
        asked.check()
        self.asked, self.by_values, self.filters = asked, asked.by_values, asked.form.cleaned_data
        self._others = also or Q()
        if asked.type:
            self._others &= in_classes(asked.catalogue.templates_of(asked.type))
        if asked.unit:
            self._others &= Q(unit=asked.unit.name)
        if asked.mark:
            self._others &= asked.mark.fitting()

    def documents(self) -> QuerySet[Document]:
        return self.ordered(self._all())

    def ordered(self, documents: QuerySet[Document]) -> QuerySet[Document]:
        order = self.asked.order
        return order.apply(documents) if order else documents.order_by(f"-{sort_key(self.filters)}", "-pk")

    def total(self) -> Tally:
        return Tally(len(self._first))

    def in_doubt(self) -> Tally | None:
        """How many more documents may belong in the list, their values being flagged. None with no range."""
        return self._beside(in_doubt(self.asked.ranges)) if self._hides_doubts else None

    def without_template(self) -> Tally | None:
        """How many documents a range cannot judge, since they have no template and so no values."""
        return self._beside(Q(status__in=(*UNSURE, Status.QUEUED))) if self._hides_doubts else None

    def page(self, after: str = "", before: str = "") -> Page:
        """A page of the list. A cursor that leads nowhere gives the first page."""
        if not (order := self.asked.order):
            edge = next(iter(valid_ids([before, after])), None)
            forwards = not valid_ids([before])
            return paging.find_page(self._narrowed, edge, forwards=forwards, viewer=self.asked.viewer)
        start = None
        with suppress(RefusedError):
            start = order.place_of(before or after) if before or after else None
        forwards = not (start and before)
        places = self._places(order, start, paging.PAGE_SIZE + 1, forwards=forwards)
        if start and not places:
            return self.page()
        more, places = len(places) > paging.PAGE_SIZE, places[: paging.PAGE_SIZE][:: 1 if forwards else -1]
        documents = paging.with_snippets(loaded([place.pk for place in places]), self.filters)
        has_previous, has_next = (start is not None, more) if forwards else (more, True)
        edges = (order.cursor(places[0]), order.cursor(places[-1])) if has_previous or has_next else None
        return Page(documents, self.total(), has_previous, has_next, edges)

    def api_page(self, given: Paging) -> dict[str, Any]:
        if not (order := self.asked.order):
            return page_of(self._all(), [f"-{sort_key(self.filters)}", "-pk"], given)
        places = self._places(order, order.place_of(given.cursor) if given.cursor else None, given.limit + 1)
        cursor = order.cursor(places[given.limit - 1]) if len(places) > given.limit else None
        return {"items": loaded([place.pk for place in places[: given.limit]]), "next": cursor}

    def api_columns(self, documents: Sequence[Document]) -> dict[UUID, dict[str, Any]]:
        if "column" not in self.asked.query:
            return {}
        names = [name for name in self.asked.query.getlist("column") if name != NO_COLUMNS]
        columns = {name: self.asked.catalogue.find(name, self.asked.type) for name in names}
        return {
            document.pk: {
                name: (value := column.value_of(document, values)) and public_value(value)
                for name, column in columns.items()
            }
            for document in documents
            for values in [sorted(document.field_values.all(), key=lambda value: value.pk)]
        }

    def header(self) -> list[str]:
        labels = [column.label for column in self.asked.columns]
        return [*labels, _("Fields to review")] if labels else []

    def cells(self, documents: Sequence[Document]) -> list[list[object]]:
        """An export's cells of values. A flagged value's is empty, and the row's last cell names it."""
        columns, values, rows = self.asked.columns, values_by_document(documents), []
        for document in documents:
            own = [(column, column.value_of(document, values[document.pk])) for column in columns]
            doubts = ", ".join(column.label for column, value in own if value and value.flag)
            rows.append([*(_cell(value) for _column, value in own), doubts] if columns else [])
        return rows

    @property
    def _hides_doubts(self) -> bool:
        return bool(self.asked.ranges) and not self.asked.doubtful

    @cached_property
    def _narrowed(self) -> dict[str, Any]:
        ranges = self.asked.ranges
        wanted = in_doubt(ranges) if self.asked.doubtful else Q(*(one.fitting for one in ranges))
        return {**self.filters, "also": self._others & wanted}

    @cached_property
    def _first(self) -> list[UUID]:
        return first_matches(self._narrowed, self.asked.viewer)

    def _all(self) -> QuerySet[Document]:
        return visible(self.asked.viewer, find_documents(self._narrowed))

    def _beside(self, wanted: Q) -> Tally:
        return Tally(len(first_matches({**self.filters, "also": self._others & wanted}, self.asked.viewer)))

    def _places(self, order: Order, edge: Place | None, limit: int, *, forwards: bool = True) -> list[Place]:
        among = self._first if len(self._first) <= COUNT_UP_TO else self._all()
        return order.places(among, edge, limit, forwards=forwards)


def read_list(query: QueryDict, viewer: User | None, today: datetime.date | None, also: Q) -> Found:
    return Found(Asked(query, viewer, today), also)


def _cell(value: Value | None) -> object:
    return typed_cell(value.type, value.value) if value and not value.flag else None
