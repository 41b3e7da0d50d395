"""A table that gives each file its id, unit, date and process."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.core.files import File
from django.utils.translation import gettext as _

from core.dates import parse_date
from core.errors import RefusedError, TooLargeError
from core.tables import EXTENSIONS, MAX_SMALL_BYTES, Row, Table, cell_fault, read_table, unpacked
from core.text import storable
from documents import processes
from documents.intake import Details

MOST_BYTES = 5 * 2**20
# The first name that a table has wins, so a path is preferred to a bare name.
FILE = (
    *("path", "file path", "source path", "caminho", "caminho do arquivo"),
    *("file", "file name", "arquivo", "nome do arquivo", "nome arquivo", "ficheiro"),
)
DETAILS = {
    "external_id": ("external id", "id externo", "id", "identificador", "protocolo", "código"),
    "unit": ("unit", "unidade", "department", "departamento", "setor"),
    "date": ("document date", "data do documento", "date", "data"),
    "process": processes.COLUMNS,
}
NAMES = tuple(stem + extension for stem in ("manifest", "manifesto") for extension in EXTENSIONS)

_MONTH_FIRST = re.compile(r"(0?[1-9]|1[0-2])[/.-](1[3-9]|2\d|3[01])[/.-]\d{4}")

Parts = tuple[str, ...]


@dataclass
class Manifest:
    rows: list[tuple[int, str, Details]] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # What was hidden or left unread.
    # Those of inner ZIPs, each with its own path and the places of that ZIP's files.
    inner: list[tuple[str, list[int], "Manifest"]] = field(default_factory=list)


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2].lower() in NAMES


def read_manifest(file: File) -> Manifest:
    """Read a manifest, leaving out and reporting bad rows. A file that is no manifest raises RefusedError."""
    if file.size > MOST_BYTES:
        message = _("A manifest may hold %(limit)d MB.") % {"limit": MOST_BYTES // 2**20}
        raise TooLargeError("manifest_too_large", message)
    file.seek(0)
    name = file.name or ""
    data = unpacked(file.read(), name, MAX_SMALL_BYTES)
    table = _table_with_files(data, name)
    file_column = table.find(*FILE) or ""
    columns = {detail: column for detail, names in DETAILS.items() if (column := table.find(*names))}
    if not columns:
        message = _(
            "The manifest needs a column named “id”, “unit”, “date” or “process”. Its columns are: %(found)s."
        )
        raise RefusedError("missing_column", message % {"found": ", ".join(table.columns[:30])})
    table = read_table(data, name, [file_column, *columns.values()])
    manifest = Manifest(remarks=table.remarks)
    for row in (row for row in table.rows if not row.is_heading):
        if "date" in columns and _MONTH_FIRST.match(row.shown(columns["date"])):
            # The other rows' 01/02 would silently be read as February.
            message = _("Row %(row)d of the manifest has its month first. Write every date as 2025-12-31.")
            raise RefusedError("month_first", message % {"row": row.number})
        try:
            manifest.rows.append((row.number, row.shown(file_column), _details(row, file_column, columns)))
        except RefusedError as refusal:
            manifest.problems.append((row.number, refusal.message))
    return manifest


def match_manifest(manifest: Manifest, paths: Sequence[str]) -> tuple[dict[int, Details], list[str]]:
    """Match rows to files. Return the details by position in `paths`, and a sentence for each unused row."""
    whole: dict[Parts, list[int]] = defaultdict(list)
    inner: dict[Parts, list[int]] = defaultdict(list)
    endings: dict[Parts, list[int]] = defaultdict(list)
    for place, parts in enumerate(map(_parts, paths)):
        whole[parts].append(place)
        inner[parts[1:]].append(place)
        for ending in _endings(parts):
            endings[ending].append(place)

    def find(parts: Parts) -> list[int]:
        shortened = next((whole[ending] for ending in _endings(parts) if whole.get(ending)), [])
        return whole.get(parts) or inner.get(parts) or endings.get(parts) or shortened

    problems = list(manifest.problems)
    claims: dict[int, dict[int, Details]] = defaultdict(dict)
    for number, name, details in manifest.rows:
        places = find(_parts(name)) or find(_parts(f"{name}.pdf"))
        if len(places) == 1:
            claims[places[0]][number] = details
            continue
        several = _("Several files are named “%(name)s”. Give its folder too.")
        message = several if places else _("None of these files is “%(name)s”.")
        problems.append((number, message % {"name": storable(name)[-200:]}))
    found = {}
    for place, rows in claims.items():
        if len(set(rows.values())) == 1:
            found[place] = rows.popitem()[1]
        else:
            problems += [(number, _("Another row gives the same file other values.")) for number in rows]
    line = _("Row %(row)d: %(problem)s")
    lines = [line % {"row": number, "problem": problem} for number, problem in sorted(problems)]
    for path, places, own in manifest.inner:
        described, own_lines = match_manifest(own, [paths[place] for place in places])
        found |= {places[at]: details for at, details in described.items()}
        lines += [f"{path}: {text}" for text in own_lines]
    return found, lines


def _table_with_files(data: bytes, name: str) -> Table:
    likely = read_table(data, name)
    if likely.find(*FILE):
        return likely
    for column in FILE:  # The header may be under a title, or on another sheet.
        with suppress(RefusedError):
            return read_table(data, name, [column])
    message = _("The manifest needs a column named “file” or “path”. Its columns are: %(found)s.")
    raise RefusedError("missing_column", message % {"found": ", ".join(likely.columns[:30])})


def _details(row: Row, file_column: str, columns: dict[str, str]) -> Details:
    for column in (file_column, *columns.values()):
        if fault := cell_fault(row.shown(column)):
            raise RefusedError("faulty_cell", f"“{column}”: {fault}")
    values = {detail: row[column] for detail, column in columns.items()}
    if row.overflows:
        raise RefusedError("too_many_cells", _("It has more cells than the header."))
    if not _parts(row[file_column]):
        raise RefusedError("no_file", _("It names no file."))
    external_id, unit = (
        storable(values.get(name, "").replace("\xa0", " ")) for name in ("external_id", "unit")
    )
    date, process = parse_date(values.get("date", "")), processes.process_in_cell(values.get("process", ""))
    details = Details(external_id=external_id, unit=unit, date=date, process=process)
    details.cleaned()
    return details


def _parts(path: str) -> Parts:
    parts = storable(path[-1024:]).casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _endings(parts: Parts) -> list[Parts]:
    return [parts[start:] for start in range(len(parts))][-20:]
