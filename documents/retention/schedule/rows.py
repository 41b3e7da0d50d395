"""Reading one row of a schedule's table as a rule."""

import re
import unicodedata
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from core.tables import cell_fault
from core.text import storable
from documents.retention.models import Destination, Rule
from documents.retention.schedule.columns import LABELS, Layout, words
from documents.retention.schedule.periods import Period, PeriodError, parse_phase

MAX_CODE, MAX_SUBJECT = 200, 1000
_DESTINATIONS = {
    Destination.ELIMINATION: r"e|(?:elimin|descart|destr|expurg)\w*|dispose|disposal|delete",
    Destination.PERMANENT: (
        r"g?p|(?:guarda |arquivo )?permanente?(?: custody| retention)?|(?:recolh|preserv)\w*"
    ),
}
_YES = ("sim", "s", "yes", "y", "1", "1 0", "true", "verdadeiro", "x")
_NO = ("nao", "n", "no", "0", "0 0", "false", "falso")
_MARK = re.compile("[*?#\"“”″〃]|''")  # A footnote's, or a ditto.
_TERMS = (
    "current",
    "current_event",
    "intermediate",
    "intermediate_event",
    "destination",
    *Destination.values,
)


@dataclass
class Row:
    number: int
    rule: Rule  # Not saved.
    parent: str | None  # None where the table has no such column.
    heading: bool | None  # None where the table does not say.
    inactive: bool = False
    problems: list[str] = field(default_factory=list)
    outcome: str = "added"  # Or unchanged, differs, updated or skipped.
    suspended: bool | None = None  # By legal holds. None where the table does not say.

    def doubt(self, problem: str) -> None:
        """Note a problem, and mark the rule as to complete, so that it cannot lead to disposal."""
        self.problems.append(problem)
        self.rule.to_complete = True


def read_row(number: int, cells: dict[str, str], layout: Layout) -> Row:
    cells = {name: clean_text(cells.get(name, "")) for name in LABELS}
    code, subject = (" ".join(cells[name].split()) for name in ("code", "subject"))
    rule = Rule(code=code, subject=subject or code, notes=cells["notes"], scope_note=cells["scope_note"])
    rule.to_complete = bool(_flag(cells["to_complete"]))
    heading, usable = _flag(cells["heading"]), _flag(cells["usable"])
    if heading is None and usable is not None:
        heading = not usable
    parent = " ".join(cells["parent"].split()) if "parent" in layout.fields else None
    row = Row(number, rule, parent, heading, inactive=_flag(cells["active"]) is False)
    if not code or len(code) > MAX_CODE or len(subject) > MAX_SUBJECT:
        row.outcome = "skipped"
        row.problems.append(_("Its code or subject is too long.") if code else _("It has no code."))
        return row
    if fault := cell_fault(code) or _date_for_code(code):
        row.outcome = "skipped"
        row.problems.append(f"{LABELS['code']}: {fault}")
        return row
    if sum(map(bool, cells.values())) == 1:
        row.outcome = "skipped"
        row.problems.append(_("Only its code’s cell is filled, as in a title or a footnote."))
        return row
    for name, text in cells.items():
        if fault := cell_fault(text):
            row.doubt(f"{LABELS[name]}: {fault}")
            cells[name] = ""
    rule.current_months, rule.current_event = _phase(row, "current", cells, layout)
    rule.intermediate_months, rule.intermediate_event = _phase(row, "intermediate", cells, layout)
    rule.destination = _destination(row, cells)
    row.suspended = _flag(cells["suspended"])
    rule.suspended_by_holds = bool(row.suspended)
    if row.suspended is None and words(cells["suspended"]):
        row.doubt(_("“%(column)s” must be yes or no.") % {"column": LABELS["suspended"]})
    # Some systems keep scope notes in their one column of notes, where a search would not look.
    if "scope_note" not in layout.fields and re.match("incluem se|inclui |includes ", words(rule.notes[:20])):
        rule.scope_note = rule.notes
    return row


def doubt_merged(row: Row, merged: dict[str, str]) -> None:
    """Doubt a term that shares its cell with another: "5 anos" over both phases may be five years or ten."""
    for name, owner in merged.items():
        heading = owner in ("code", "subject") and not row.rule.destination
        if name in _TERMS and name != f"{owner}_event" and not heading:
            row.doubt(_("“%(column)s” is merged with the cell to its left.") % {"column": LABELS[name]})
            return


def _date_for_code(code: str) -> str:
    turned = re.fullmatch(r"(19|20)\d\d-[01]\d-[0-3]\d", code)
    return _("The spreadsheet turned it into a date. Type it as text.") if turned else ""


def clean_text(text: str) -> str:
    """Make a cell fit to store, keeping its line breaks.

    The apostrophe with which an export stops a formula is dropped.
    """
    text = re.sub(r"^'(?=\s*[=+\-@])", "", unicodedata.normalize("NFC", text))
    return "\n".join(map(storable, text.replace("\xa0", " ").splitlines())).strip()


def _flag(text: str) -> bool | None:
    return True if words(text) in _YES else False if words(text) in _NO else None


def _phase(row: Row, name: str, cells: dict[str, str], layout: Layout) -> Period:
    text, event = cells[name], cells[f"{name}_event"]
    try:
        period = parse_phase(text, event, layout.unit(name))
    except PeriodError as error:
        row.doubt(f"{LABELS[name]}: {error.message}")
        # Whoever completes the rule needs to see what the table said.
        row.rule.notes = f"{row.rule.notes}\n[{text} {event}".strip() + "]"
        return Period(None)
    if name == "intermediate" and period == Period(None) and _MARK.search(text):
        row.doubt(_("The intermediate phase has a mark in place of a period."))
    return period


def _destination(row: Row, cells: dict[str, str]) -> str:
    text = " ".join([cells["destination"], *(name for name in Destination.values if _flag(cells[name]))])
    for destination, pattern in _DESTINATIONS.items():
        if re.fullmatch(pattern, words(text)):
            return destination.value
    if words(text):
        row.doubt(_("“%(text)s” is neither elimination nor permanent custody.") % {"text": text.strip()[:80]})
    return ""
