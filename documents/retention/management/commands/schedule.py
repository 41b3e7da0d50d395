from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from core.commands import TriagemCommand, printable
from core.tables import read_sheets
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import lock_custody
from documents.retention.models import Rule
from documents.retention.ordering import covers, drops_suspension
from documents.retention.schedule.editing import FIELDS
from documents.retention.schedule.importing import (
    compare,
    find_edition,
    impact_of_update,
    import_schedule,
    replacements,
    totals,
)
from documents.retention.schedule.previews import concerning_records
from documents.retention.schedule.reading import Table, read_schedule
from documents.retention.schedule.rows import Row


class Command(TriagemCommand):
    help = "Import a retention schedule from CSV, XLSX, XLS or ODS."

    def add_arguments(self, parser: CommandParser) -> None:
        action = parser.add_subparsers(dest="action", required=True).add_parser("import", help=self.help)
        action.add_argument("file", type=Path, metavar="FILE")
        action.add_argument("--edition", metavar="NAME", help="new or existing; by default the file's name")
        action.add_argument("--sheet", default="", metavar="NAME", help="by default the first with periods")
        action.add_argument("--update", action="store_true", help="replace stored rules that differ")
        action.add_argument(
            "--reason", default="", help="why; needed where records may be kept for less time"
        )
        action.add_argument("--dry-run", action="store_true", help="store nothing, and say what it would do")
        action.add_argument("--json", action="store_true", help="print every row as it was understood")

    def handle(self, *args: Any, **options: Any) -> None:
        file = options["file"]
        try:
            data = file.read_bytes()
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from error
        table = read_schedule(read_sheets(data, file.name), options["sheet"])
        edition = find_edition(options["edition"] or file.stem)
        stored = compare(table, edition, options["update"])
        impact = impact_of_update(table, stored)
        shortened = _shortened(table, stored)
        for old, new in shortened:
            lost = " Legal holds would no longer suspend it." * drops_suspension(new, old)
            self.say(f"{old.code}: records may be kept for less time.{lost}")
        for label, count in impact.effects():
            self.say(f"{label}: {count}")
        if not options["dry_run"]:
            _store(table, edition.name, options["update"], options["reason"])
        if options["json"]:
            about = {"edition": edition.name, "sheet": table.sheet, "dry_run": options["dry_run"]}
            details = {"columns": table.columns, "remarks": table.remarks, "rows": [*map(_json, table.rows)]}
            effect = {"impact": impact.counts, "shortens": [old.code for old, _new in shortened]}
            self.write_json(about | totals(table) | details | effect)
            return
        for remark in table.remarks:
            self.say(remark)
        for row in table.rows:
            if row.problems:
                self.say(f"Row {row.number} ({row.rule.code[:40]}): {' '.join(row.problems)}")
            if row.outcome == "differs":
                self.say(
                    f"Row {row.number} ({row.rule.code}): the stored rule differs. --update replaces it."
                )
        counts = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in totals(table).items())
        self.stdout.write(printable(f"{edition.name}: {counts}{' (dry run)' * options['dry_run']}"))


def _shortened(table: Table, stored: dict[str, Rule]) -> list[tuple[Rule, Rule]]:
    pairs = concerning_records(replacements(table, stored))
    return [(old, new) for old, new in pairs if not covers(new, old)]


@transaction.atomic
def _store(table: Table, name: str, update: bool, reason: str) -> None:
    lock_custody()
    stored = compare(table, find_edition(name), update)
    if not cleaned_reason(reason, required=False) and _shortened(table, stored):
        raise CommandError("Nothing was stored. To accept the shorter periods, say why with --reason.")
    import_schedule(table, name, None, update, reason)


def _json(row: Row) -> dict[str, object]:
    values = {name: getattr(row.rule, name) for name in (*FIELDS, "full_path") if name != "parent_id"}
    return {"row": row.number, "outcome": row.outcome, "problems": row.problems, **values}
