"""What a person types into a cell, and how a cell is shown."""

from decimal import Decimal

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import storable
from documents.fields import extraction
from documents.fields.extraction.values import written
from documents.fields.models import Convention, Type
from documents.fields.tables.models import LONGEST_CELL, Cell, Column, Grid


def cleaned(typed: str) -> str:
    if len(typed) > LONGEST_CELL:
        message = _("A cell has at most %(length)d characters.")
        raise RefusedError("invalid_value", message % {"length": LONGEST_CELL})
    return " ".join(storable(typed).split())


def parse_cell(column: Column, typed: str, convention: str) -> Cell:
    if not (printed := cleaned(typed)):
        return Cell()
    try:
        return Cell(extraction.parse_value(column["type"], printed, convention), printed)
    except extraction.AmbiguousValueError:
        code, message = (
            "ambiguous_value",
            _("“%(name)s” can be read in two ways. Choose the table's spelling."),
        )
    except extraction.InvalidValueError:
        code, message = "invalid_value", _("“%(name)s” needs a valid value of the type %(type)s.")
    raise RefusedError(code, message % {"name": column["name"], "type": Type(column["type"]).label})


def typing_convention(grid: Grid) -> str:
    """The spelling in which a document's cells are shown, and so in which they are typed."""
    return grid.convention or Convention.BR


def written_cell(type: str, cell: Cell, convention: str) -> str:
    """A cell as people write it, which reads back as the same value. A doubtful one shows what is printed."""
    if not cell.value:
        return cell.printed
    if type == Type.DATE and cell.printed != cell.value:  # One printed as 2025-12-31 stays so.
        year, month, day = cell.value.split("-")
        return f"{month}/{day}/{year}" if convention == Convention.EN else f"{day}/{month}/{year}"
    if type in (Type.MONEY, Type.NUMBER):
        english = format(Decimal(cell.value), ",f" if type == Type.MONEY else "f")
        return english if convention == Convention.EN else english.translate(str.maketrans(",.", ".,"))
    return written(type, cell.value)
