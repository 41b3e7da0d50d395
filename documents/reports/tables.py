"""A report's table, which is shown and exported from the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone

from core.charts import show_number, show_share
from core.exports import table_response


class Share(float):
    """A fraction: a percentage on the page, and a plain number in a spreadsheet."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def shown(self) -> Iterator[list[object]]:
        return ([_show(value) for value in row] for row in self.rows)


def export(request: HttpRequest, report: str, tables: Mapping[str, Table]) -> HttpResponseBase:
    """Answer with the table that ?table= names, in the ?format= asked for."""
    name = request.GET.get("table", "")
    if name not in tables:
        raise Http404
    rows = ([round(v, 6) if isinstance(v, float) else v for v in row] for row in tables[name].rows)
    filename = f"{report}-{name}-{timezone.localdate()}"
    return table_response(filename, tables[name].header, rows, request.GET["format"])


def _show(value: object) -> object:
    if isinstance(value, int | float):
        return show_share(value) if isinstance(value, Share) else show_number(value)
    return "–" if value is None else value
