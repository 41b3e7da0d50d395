import shutil
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand
from core.exports import FORMATS, table_file
from core.text import storable
from documents.retention.dossiers import listing


class Command(TriagemCommand):
    help = "Export each dossier's decision, by its policy or process number."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new .csv or .xlsx file")
        parser.add_argument("--number", default="", help="all or part of a number, whatever its punctuation")
        parser.add_argument("--view", choices=[*listing.VIEWS], default="all", help="default: all")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["file"])
        if (format := path.suffix.lower().lstrip(".")) not in FORMATS:
            raise CommandError("The file's name must end in .csv or .xlsx.")
        found = listing.find_dossiers(options["view"], storable(options["number"]))
        with table_file(listing.table_header(), listing.table_rows(found), format) as table:
            try:
                with path.open("xb") as file:
                    shutil.copyfileobj(table, file)
            except OSError as error:
                raise CommandError(f"{path} cannot be written: {error.strerror}.") from error
        listing.note_export(found, format, by=None)
        self.say(f"Dossiers exported: {found.count()}")
