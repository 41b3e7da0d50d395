"""How many documents each saved view has for a user."""

from collections.abc import Iterable
from typing import NamedTuple

from django.http import QueryDict

from core.models import User
from documents.fields.columns.asking import Asked
from documents.fields.columns.catalogue import Catalogue
from documents.fields.columns.finding import Found
from documents.fields.columns.models import SavedView, views_for
from documents.listing import Tally

IN_SIDEBAR = 6


class Counted(NamedTuple):
    view: SavedView
    asked: Asked
    total: Tally | None  # None if it has lost a filter.


def counted(views: Iterable[SavedView], user: User) -> list[Counted]:
    catalogue = Catalogue()
    read = [(view, Asked(QueryDict(), user, view=view, catalogue=catalogue)) for view in views]
    return [Counted(view, asked, None if asked.faults else Found(asked).total()) for view, asked in read]


def view_counts(user: User) -> dict[int, Tally]:
    """The number of documents in each of the sidebar's views, by the view's id."""
    found = counted(views_for(user).filter(erased=False)[:IN_SIDEBAR], user)
    return {one.view.pk: one.total for one in found if one.total is not None}
