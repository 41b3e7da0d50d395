"""Paging for the API and exports, by the last row's sort keys, so rows that come or go shift no page."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from django.core import signing
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from ninja import Field, Schema
from pydantic import ValidationInfo, model_validator

from core.errors import RefusedError

LARGEST_ID = 2**63 - 1

T = TypeVar("T")


class Paging(Schema):
    prefixes: ClassVar[tuple[str, ...]] = ()  # Of further parameters, whose names no schema can list.

    limit: int = Field(50, ge=1, le=200)
    cursor: str = Field("", description="The `next` of the page before. Send the same filters with it.")

    @model_validator(mode="after")
    def refuse_unknown(self, info: ValidationInfo) -> Self:
        """Refuse an unknown parameter. A misspelt filter would otherwise give the whole list."""
        known = {field.alias or name for name, field in type(self).model_fields.items()}
        given = info.context["request"].GET if info.context else ()
        if unknown := {name for name in given if name not in known and not name.startswith(self.prefixes)}:
            message = _("This list has no parameter “%(name)s”.") % {"name": min(unknown)[:40]}
            raise RefusedError("invalid_request", message)
        return self


class Page(Schema, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The cursor of the next page. Null on the last.")


def page_of(rows: QuerySet[Any], order: Sequence[str], paging: Paging) -> dict[str, Any]:
    """Give the rows that follow the cursor, as `items`, and the `next` cursor.

    `order` is the primary key, or a column that is never null and then that key, in one direction.
    """
    columns = [name.removeprefix("-") for name in order]
    salt = f"cursor:{rows.model._meta.label}:{','.join(order)}"
    if paging.cursor:
        try:
            edge = signing.loads(paging.cursor, salt=salt)
        except signing.BadSignature:
            raise foreign_cursor() from None
        rows = _past(rows, order, edge)
    found = list(rows.order_by(*order)[: paging.limit + 1])
    items, cursor = found[: paging.limit], None
    if len(found) > paging.limit:
        cursor = signing.dumps([str(getattr(items[-1], name)) for name in columns], salt=salt)
    return {"items": items, "next": cursor}


def every_row(rows: QuerySet[Any], order: Sequence[str], size: int = 500) -> Iterator[Any]:
    """Go through the rows a page at a time, with no cursor open in between. `order` is as for `page_of`."""
    rest = rows = rows.order_by(*order)
    while page := list(rest[:size]):
        yield from page
        rest = _past(rows, order, [getattr(page[-1], name.removeprefix("-")) for name in order])


def _past(rows: QuerySet[Any], order: Sequence[str], edge: Sequence[object]) -> QuerySet[Any]:
    columns, past = [name.removeprefix("-") for name in order], "lt" if order[0].startswith("-") else "gt"
    beyond = Q.create([(f"{name}__{past}", value) for name, value in zip(columns, edge, strict=True)], Q.OR)
    return rows.filter(Q((f"{columns[0]}__{past}e", edge[0])), beyond)


def foreign_cursor() -> RefusedError:
    return RefusedError("invalid_cursor", _("That cursor does not belong to this list."))
