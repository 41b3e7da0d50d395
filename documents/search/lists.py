"""The interface to a list of documents, for selections, exports and the API. `fields.columns` fills it."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any, Protocol
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import QueryDict

from core.cursors import Paging
from core.models import User
from documents.listing import Tally
from documents.models import Document


class Listing(Protocol):
    filters: dict[str, Any]
    """The cleaned values of `forms.FilterForm`."""
    by_values: bool
    """Values, a type, a unit's id or a mark narrow the list too, so `filters` alone would find more."""

    def documents(self) -> QuerySet[Document]:
        """All that the viewer may see, in the list's order."""

    def ordered(self, documents: QuerySet[Document]) -> QuerySet[Document]: ...

    def in_doubt(self) -> Tally | None: ...

    def api_page(self, given: Paging) -> dict[str, Any]: ...

    def api_columns(self, documents: Sequence[Document]) -> dict[UUID, dict[str, Any]]: ...

    def header(self) -> list[str]:
        """The titles of the columns of values in an export."""

    def cells(self, documents: Sequence[Document]) -> list[list[object]]: ...


READER: list[Callable[[QueryDict, User | None, datetime.date | None, Q], Listing]] = []
"""From the layers above: the one function that reads a list's address."""


def read_list(
    query: QueryDict, viewer: User | None, *, today: datetime.date | None = None, also: Q | None = None
) -> Listing:
    """Read the address of a list, narrowed by `also`. Raises RefusedError."""
    return READER[0](query, viewer, today, also or Q())
