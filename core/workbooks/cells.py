"""A sheet's values, merged cells and visibility, through calamine."""

from collections.abc import Mapping

from python_calamine import CalamineSheet, SheetMetadata, SheetTypeEnum, SheetVisibleEnum

from core.workbooks.grid import Grid
from core.workbooks.masks import GENERAL, show

Masks = Mapping[tuple[int, int], str | None]  # By row and column.


def is_hidden(sheet: SheetMetadata) -> bool:
    return sheet.visible != SheetVisibleEnum.Visible


def has_cells(sheet: SheetMetadata) -> bool:
    return sheet.typ == SheetTypeEnum.WorkSheet


def fill(grid: Grid, sheet: CalamineSheet, masks: Masks) -> None:
    """Write the sheet's values into the cells that are still empty."""
    for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
        for column, value in enumerate(values):
            if value != "" and not grid.text_at(row, column):
                grid.put(row, column, show(value, masks.get((row, column), GENERAL)))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        grid.merge(top, left, bottom - top + 1, right - left + 1)
