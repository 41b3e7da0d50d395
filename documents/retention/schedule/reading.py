"""Reading a file's sheets as a schedule. Nothing here is stored."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.tables import Sheet, with_remarks
from documents.retention.models import TERMS
from documents.retention.schedule.columns import LABELS, Layout, find_layout, unit_in
from documents.retention.schedule.editing import gaps, values_of
from documents.retention.schedule.hierarchy import parent_code
from documents.retention.schedule.periods import PeriodError, parse_phase
from documents.retention.schedule.rows import Row, doubt_merged, read_row

MAX_ROWS = 10_000
MAX_DEPTH = 20
USUAL_MONTHS = 1200


@dataclass
class Table:
    sheet: str
    sheets: list[str]  # All that could be chosen.
    layout: Layout
    rows: list[Row] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def kept(self) -> list[Row]:
        return [row for row in self.rows if row.outcome != "skipped"]

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each title with the field that it is read as, if any."""
        fields = self.layout.fields
        return [
            (title, name if fields.index(name) == index else "")
            for index, (title, name) in enumerate(zip(self.layout.titles, fields, strict=True))
            if title
        ]


def read_schedule(sheets: list[Sheet], name: str = "") -> Table:
    """Read the named sheet, or else the first that has periods."""
    found = [(sheet, layout) for sheet in sheets if (layout := find_layout(sheet.rows))]
    tables = [(sheet, layout) for sheet, layout in found if not layout.is_equivalence_table]
    sheet, layout = _choose(tables, name, sheets)
    if sum(any(cells) for cells in sheet.rows) > MAX_ROWS:
        raise RefusedError("too_many_rows", _("A schedule may have up to %(n)d rows.") % {"n": MAX_ROWS})
    table = Table(sheet.name, [sheet.name for sheet, _layout in tables], layout, _rows(sheet, layout))
    table.remarks += sheet.remarks
    _skip_repeats(table)
    if not table.kept:
        raise RefusedError("no_rules", _("The table has a header, but no row with a code."))
    for other, its_layout in found:
        if other is not sheet:
            table.remarks.append(_borrow(table, other, its_layout) % {"sheet": other.name})
    _doubt_unread_periods(table, sheet)
    _arrange(table)
    _point_out_lost_zeros(table)
    if inactive := sum(row.inactive for row in table.kept):
        table.remarks.append(_("Rows marked inactive are kept as headings: %(n)d.") % {"n": inactive})
    return table


def _choose(tables: list[tuple[Sheet, Layout]], name: str, sheets: list[Sheet]) -> tuple[Sheet, Layout]:
    if not tables:
        message = _(
            "No schedule was found. It needs a header row with columns such as Code, Subject, "
            "Current phase, Intermediate phase and Destination."
        )
        raise RefusedError("no_header", with_remarks(message, sheets))
    if named := [pair for pair in tables if not name or pair[0].name == name]:
        return max(named, key=lambda pair: (pair[1].has_periods, len(pair[0].rows) > pair[1].start))
    names = ", ".join(sheet.name for sheet, _layout in tables)
    raise RefusedError("no_sheet", _("The sheets that hold a schedule are: %(names)s.") % {"names": names})


def _rows(sheet: Sheet, layout: Layout) -> list[Row]:
    header = sheet.rows[layout.header : layout.start]  # A printed table repeats it on every page.
    rows = []
    for number, cells in enumerate(sheet.rows[layout.start :], layout.start + 1):
        if any(map(str.strip, cells)) and cells not in header:
            rows.append(row := read_row(number, layout.cells(cells), layout))
            if row.outcome != "skipped":
                doubt_merged(row, layout.merged(cells))
    return rows


def _skip_repeats(table: Table) -> None:
    seen: dict[str, Row] = {}
    for row in table.kept:
        if (first := seen.setdefault(row.rule.code, row)) is not row:
            row.outcome = "skipped"
            row.problems.append(_("Row %(row)d has the same code.") % {"row": first.number})
            if values_of(row.rule) != values_of(first.rule):
                first.doubt(_("Row %(row)d has the same code, with other terms.") % {"row": row.number})


def _borrow(table: Table, sheet: Sheet, layout: Layout) -> str:
    """Take scope notes, and which codes can be chosen, from another sheet. Returns a remark about it.

    The official workbook keeps them on a sheet of their own.
    """
    if layout.is_equivalence_table:
        return _("“%(sheet)s” is a table of equivalences. Upload this file again when you move records.")
    others = {row.rule.code: row for row in _rows(sheet, layout)}
    shared = [(row, others[row.rule.code]) for row in table.kept if row.rule.code in others]
    if layout.has_periods or not {"scope_note", "usable"} & set(layout.fields) or not shared:
        return _("“%(sheet)s” was not read. It can be chosen and imported by itself.")
    for row, other in shared:
        row.rule.scope_note = other.rule.scope_note or row.rule.scope_note
        row.heading = other.heading if row.heading is None else row.heading
    return _("Scope notes, and which codes can be chosen, come from “%(sheet)s”.")


def _doubt_unread_periods(table: Table, sheet: Sheet) -> None:
    """Mark a rule as to complete if a column that is not read holds a period, which may be the longer one."""
    layout = table.layout
    lacking = next((phase for phase in ("current", "intermediate") if phase not in layout.fields), "")
    read = {layout.fields.index(name) for name in layout.fields if name}
    for row in table.kept:
        cells = zip_longest(sheet.rows[row.number - 1], layout.titles, layout.fields, fillvalue="")
        for column, (text, title, name) in enumerate(cells):
            if column in read or not (months := text and _months(text, title)):
                continue
            if lacking:
                problem = _("The column “%(title)s” holds a period but is not read. Name it “%(name)s”.")
                row.doubt(problem % {"title": title, "name": LABELS[lacking]})
            elif (name in ("current", "intermediate") or not title) and months > _read_months(row, name):
                row.doubt(_("A second column for a phase holds a longer period, and is not read."))


def _read_months(row: Row, phase: str) -> int:
    return getattr(row.rule, f"{phase}_months", None) or 0


def _months(text: str, title: str) -> int | None:
    try:
        return parse_phase(text, "", unit_in(title)).months
    except PeriodError:
        return None


def _point_out_lost_zeros(table: Table) -> None:
    """Warn of codes that seem to have lost zeros. A spreadsheet turns 010.1 into 10.1 unless it is text."""
    if any(re.match(r"0\d\d\b", row.rule.code) for row in table.kept):
        for row in table.kept:
            if re.fullmatch(r"\d\d?([.,]\d+)?", row.rule.code):
                row.problems.append(_("Other codes have three digits. This one may have lost its zeros."))


def _arrange(table: Table) -> None:
    """Settle each row's parent and path, and whether it is a heading or a rule to complete."""
    rows = {row.rule.code: row for row in table.kept}
    active = {code for code, row in rows.items() if not row.inactive}
    for code, row in rows.items():
        if row.parent is None:
            row.parent = parent_code(code, rows if row.inactive else active)
    parents = {row.parent for row in rows.values()}
    for code, row in rows.items():
        rule = row.rule
        line = [code]
        while (above := rows[line[-1]].parent or "") in rows:
            if len(line) == MAX_DEPTH:
                problem = _("Row %(row)d stands under itself, or too many levels down.")
                raise RefusedError("bad_parent", problem % {"row": row.number})
            line.append(above)
        rule.full_path = " > ".join(rows[step].rule.subject for step in reversed(line))
        if row.heading is None:
            row.heading = code in parents and not row.problems and not any(getattr(rule, t) for t in TERMS)
        rule.heading = row.heading or row.inactive
        row.problems += gaps(rule)
        rule.to_complete = not rule.heading and (rule.to_complete or bool(row.problems))
        if not rule.heading and max(rule.current_months or 0, rule.intermediate_months or 0) > USUAL_MONTHS:
            row.problems.append(_("A phase is longer than 100 years. It is kept as written."))
