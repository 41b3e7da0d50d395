"""Numbered pages of a list that may be long, without counting all of it."""

from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.utils.formats import number_format

AHEAD = 1000
LAST_PAGE = 10**6


class BoundedPaginator(Paginator):
    """Counts `AHEAD` rows from the start of the given page. With more, `count` is only a minimum."""

    def __init__(self, rows: QuerySet[Any, Any], size: int, number: int) -> None:
        super().__init__(rows, size)
        self.rows, self.most = rows, (number - 1) * size + AHEAD

    @cached_property
    def count(self) -> int:
        return self.rows.order_by()[: self.most + 1].count()

    @property
    def capped(self) -> bool:
        return self.count > self.most

    @property
    def total(self) -> str:
        """Write the count as it is shown, such as "1,000+"."""
        return number_format(min(self.count, self.most), force_grouping=True) + "+" * self.capped


def bounded_page(rows: QuerySet[Any, Any], size: int, asked: str | None) -> "Page[Any]":
    """Give the page whose number was asked for: the first if it is no number, the last if it is too high."""
    try:
        number = min(max(int(asked or 1), 1), LAST_PAGE)
    except ValueError:
        number = 1
    return BoundedPaginator(rows, size, number).get_page(number)
