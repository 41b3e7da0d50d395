from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils.translation import gettext as _

from core.commands import TriagemCommand, printable
from core.errors import RefusedError
from documents.classification import classify, extract, recognise
from documents.inflow.folders import opening, pdfs_under
from documents.models import Status
from documents.reading import HEAD_BYTES, has_pages, is_taken
from documents.results import result
from models_registry.models import TemplateClass


class Command(TriagemCommand):
    help = "Classify files or folders, storing nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--json", action="store_true", help="print one JSON object for each file")
        parser.add_argument("--ask-password", action="store_true", help="ask for a password for locked PDFs")

    def handle(self, *args: Any, **options: Any) -> None:
        if missing := [path for path in options["paths"] if not path.exists()]:
            raise CommandError(f"There is no file or folder {str(missing[0])!r}.")
        files = [
            file for path in options["paths"] for file in (pdfs_under(path) if path.is_dir() else [path])
        ]
        if not files:
            self.say("No PDF was found.")
        password = getpass("PDF password: ") if options["ask_password"] else None
        for path in files:
            row = _classify_file(path, password)
            if options["json"]:
                self.write_json(row)
            else:
                answer = f"{row['status']:<10} {row['confidence']:>4.0%}  {row['class'] or '-'}"
                note = "" if row["status"] == Status.ACCEPTED else f"  ({row['message']})"
                self.stdout.write(printable(f"{answer}  {path}{note}"))


def _classify_file(path: Path, password: str | None) -> dict[str, Any]:
    try:
        with opening(path), path.open("rb") as file:
            if is_taken(path.name, head := file.read(HEAD_BYTES)) and not has_pages(head):
                raise RefusedError("no_template", _("Only a PDF or an image can have a template."))
            extracted = extract(path, password)
            if extracted.reading.needs_ocr:
                extracted = recognise(path.read_bytes(), extracted.reading, password)
    except RefusedError as refusal:
        return result(str(path), Status.UNREADABLE, None, 0.0, refusal.code, refusal.message)
    outcome = classify(extracted)
    best = TemplateClass.objects.get(pk=outcome.class_id) if outcome.class_id else None
    return result(str(path), outcome.status, best, outcome.confidence, outcome.reason)
