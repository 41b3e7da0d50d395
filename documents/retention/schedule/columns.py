"""Which column of a schedule holds what, from headers of up to three rows in Portuguese or English."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from core.tables import SPANNED
from core.text import fold

LABELS = {
    "code": _("Code"),
    "subject": _("Subject"),
    "parent": _("Code above"),
    "current": _("Current phase"),
    "current_event": _("Current phase’s event"),
    "intermediate": _("Intermediate phase"),
    "intermediate_event": _("Intermediate phase’s event"),
    "destination": _("Destination"),
    "elimination": _("Elimination"),
    "permanent": _("Permanent custody"),
    "notes": _("Notes"),
    "scope_note": _("Scope note"),
    "heading": _("Heading only"),
    "usable": _("Can be chosen"),
    "active": _("Active"),
    "to_complete": _("To complete"),
    "suspended": _("Suspended by legal holds"),
}
_EVENT = r"(?=.*\b(?:evento?|trigger|gatilho|inicio|start|marco|condicao))"
# The first that fits wins.
_PATTERNS = {
    "suspended": r"^(?:prazo )?(?:suspended|suspens[oa]|suspende)\b",
    "parent": r"\b(?:parent|pai|superior|subordinacao|above)\b",
    "to_complete": r"\b(?:to complete|a completar)\b",
    "intermediate_event": rf"^{_EVENT}.*\b(?:intermedia|inactive|semi)",
    "current_event": f"^{_EVENT}",
    "intermediate": r"\b(?:intermedia|inactive phase|semi ?(?:current|active|ativ))",
    "current": r"\b(?:corrente|current|active phase|fase ativa)\b",
    "elimination": r"\b(?:eliminacao|elimination)$",
    "permanent": r"\bpermanente?(?: custody)?$",
    "destination": r"\b(?:destin|disposition|disposal)",
    "scope_note": r"\b(?:scope|escopo|explicativa|explanatory|ambito)",
    "notes": r"\b(?:observ|obs\b|notes?\b|notas?\b|remarks?\b|comment|comentario)",
    "heading": r"\b(?:heading|estrutural|agrupador)",
    "usable": r"\b(?:usable|selectable|utilizavel|uso|can be chosen)\b",
    "active": r"^(?:sin )?(?:active|ativ[oa])$",
    "subject": r"\b(?:descri|assunto|subject|titulo|title|nome|name|serie|tipo documental|record type)",
    "code": r"\b(?:codigo|cod|code|classificacao|classe|class)\b",
    "period": r"\b(?:prazos?|temporalidade|retention|retencao|period|periodo)\b",
}
_UNITS = {"anos": r"\b(?:anos|years)\b", "meses": r"\b(?:meses|months)\b", "dias": r"\b(?:dias|days)\b"}
_HEADER_WITHIN = 50


@dataclass(frozen=True)
class Layout:
    """Where a sheet's header is, and which field each column holds."""

    titles: list[str]
    fields: list[str]  # For each column, a key of LABELS, or "" where it is not recognised.
    header: int  # The index of the header's first row,
    start: int  # and that of the first row under it.

    @property
    def is_equivalence_table(self) -> bool:
        return self.fields.count("code") > 1 and not self.has_periods

    @property
    def has_periods(self) -> bool:
        return bool({"current", "intermediate"} & set(self.fields))

    def cells(self, row: list[str]) -> dict[str, str]:
        """A row's cells by field. Of two columns for one field, the first is read."""
        padded = row + [""] * len(self.fields)
        return {field: padded[self.fields.index(field)].strip() for field in self.fields if field}

    def merged(self, row: list[str]) -> dict[str, str]:
        """For each field that lies under a cell merged across, the field that has the cell's text, if any."""
        found, owner = {}, ""
        for column, (field, cell) in enumerate(zip(self.fields, row, strict=False)):
            if cell != SPANNED:
                owner = field
            elif field and self.fields.index(field) == column:
                found[field] = owner
        return found

    def unit(self, field: str) -> str:
        """The unit that the header gives to a bare number in the field's column, if any."""
        return unit_in(self.titles[self.fields.index(field)]) if field in self.fields else ""


def unit_in(title: str) -> str:
    return next((unit for unit, pattern in _UNITS.items() if re.search(pattern, words(title))), "")


def words(title: str) -> str:
    """A title as plain lower-case words, with camelCase taken apart."""
    return " ".join(re.findall(r"[a-z0-9]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))))


def find_layout(rows: list[list[str]]) -> Layout | None:
    """Find the header among a sheet's first rows. It names a code and at least one other field."""
    for index, row in enumerate(rows[:_HEADER_WITHIN]):
        # A title above the table may name a code too, but it is long, or alone in its row.
        fields = [_field(cell) if len(cell) <= 60 else "" for cell in row]
        if "code" not in fields or sum(map(bool, fields)) < 2:
            continue
        levels, code = [row], fields.index("code")
        for below in rows[index + 1 : index + 3]:
            filled = [cell for cell in below if cell.strip()]
            under = "".join(below[code : code + 1]).strip()
            if under not in ("", row[code].strip()) and words(under) not in ("codigo", "cod", "code"):
                break
            if not filled or 2 * sum(bool(_field(cell)) for cell in filled) < len(filled):
                break
            levels.append(below)
        start = index + len(levels)
        if index and _groups_columns(rows[index - 1], code):
            levels.insert(0, rows[index - 1])
        titles = _titles(levels)
        fields = [_field(title) for title in titles]
        if "current" not in fields and "period" in fields:
            fields[fields.index("period")] = "current"
        return Layout(titles, [name if name in LABELS else "" for name in fields], start - len(levels), start)
    return None


def _groups_columns(row: list[str], code: int) -> bool:
    """Whether a row above the one that names the code has merged titles such as "Prazos (anos)"."""
    filled = [cell for cell in row if cell.strip()]
    beside_code = not "".join(row[: code + 1]).strip()
    return SPANNED in row and beside_code and all(len(cell) <= 60 and _field(cell) for cell in filled)


def _field(title: str) -> str:
    text = words(title)
    return next((field for field, pattern in _PATTERNS.items() if re.search(pattern, text)), "")


def _titles(levels: list[list[str]]) -> list[str]:
    """Join the header's rows into one title for each column.

    A merged cell is empty after its first column, so a lower title takes the ones above from its left.
    """
    titles = []
    left = [""] * len(levels)
    for column in range(max(map(len, levels))):
        parts = [" ".join("".join(level[column : column + 1]).split()) for level in levels]
        first = next((depth for depth, part in enumerate(parts) if part), 0)
        left = left[:first] + parts[first:]
        titles.append(" / ".join(dict.fromkeys(filter(None, left))))
    return titles
