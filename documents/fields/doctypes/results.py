"""A document's checks: working them out, showing them and accepting a difference."""

import hashlib
from collections.abc import Mapping, Sequence
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import User
from core.text import fold
from documents.fields.doctypes.models import NUMERIC, Check, Result
from documents.fields.tables.models import Grid
from documents.fields.values import values_of
from documents.models import Document

ACCEPTED = Action("check_accepted", _("Accepted a sum that does not add up"))

Status = Result.Status


def evaluate(document: Document, checks: Sequence[Check]) -> None:
    """Store how the checks come out. Call in the transaction that holds the document's lock."""
    stored = {row.formula_id: row for row in Result.objects.filter(document=document)}
    rows = values_of(document).filter(type__in=NUMERIC, flag="").exclude(value="") if checks else []
    amounts = {fold(row.name): Decimal(row.value) for row in rows}
    for check in checks:
        result = stored.pop(check.pk, None) or Result(document=document, formula=check)
        columns = _outcome(check, _terms(document, check, amounts), amounts.get(fold(check.total)))
        if columns["status"] == Status.FAILED and columns["figures"] == result.accepted:
            columns["status"] = Status.ACCEPTED
        if any(getattr(result, name) != value for name, value in columns.items()):
            vars(result).update(columns)
            result.save()
    for stray in stored.values():
        stray.delete()


def failures() -> QuerySet[Result]:
    return Result.objects.filter(status=Status.FAILED, document__binned_at=None)


def failure_marks(document: Document) -> list[str]:
    return [row.mark for row in failures().filter(document=document)]


def accept_failures(document: Document, by: User) -> None:
    failed = failures().filter(document=document)
    if checks := list(failed.values_list("formula", flat=True)):
        failed.update(status=Status.ACCEPTED, accepted=F("figures"))
        ACCEPTED.record(by, document.pk, checks=checks)


def public_checks(document: Document) -> list[dict[str, Any]]:
    return [
        {
            "id": row.formula_id,
            "sum": str(row.formula),
            "status": row.status,
            "difference": row.difference or None,
        }
        for row in (() if document.just_stored else document.check_results.all())
    ]


def _terms(document: Document, check: Check, amounts: Mapping[str, Decimal]) -> list[Decimal] | None:
    """The signed amounts to add, or None if one is not known."""
    rows = _column(document, check) if check.table else []
    if rows is None or any(fold(name) not in amounts for name in [*check.add, *check.subtract]):
        return None
    added = [amounts[fold(name)] for name in check.add]
    return [*rows, *added, *(amounts[fold(name)].copy_negate() for name in check.subtract)]


def _column(document: Document, check: Check) -> list[Decimal] | None:
    """The amounts in a check's column, without empty cells. None if it has none or is still flagged."""
    for grid in Grid.objects.filter(document=document, flag="").defer("rows"):
        for column in grid.columns if fold(grid.name) == fold(check.table) else ():
            if fold(column["name"]) == fold(check.column) and column["type"] in NUMERIC:
                return [Decimal(cell.value) for cell in grid.column(column["name"]) if cell.value] or None
    return None


def _outcome(check: Check, terms: Sequence[Decimal] | None, total: Decimal | None) -> dict[str, str]:
    if terms is None or total is None:
        return {"status": Status.UNKNOWN, "sum": "", "total": "", "difference": "", "figures": ""}
    with localcontext(prec=MAX_PREC):
        added = sum(terms, Decimal(0))
        difference = added - total
    return {
        "status": Status.PASSED if difference.copy_abs() <= check.tolerance else Status.FAILED,
        "sum": f"{added:f}",
        "total": f"{total:f}",
        "difference": f"{difference:f}",
        "figures": hashlib.sha256(" ".join(map(str, [total, *terms])).encode()).hexdigest(),
    }
