import hashlib
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.management import CommandError, CommandParser

from core.auditing.linking import linking_together
from core.commands import TriagemCommand
from core.errors import RefusedError
from documents.inflow.folders import file_bytes, labelled_pdfs, learn_document
from documents.intake import Details
from documents.reasons import message_for
from models_registry.models import Example


class Command(TriagemCommand):
    help = "Teach templates from a folder that has one sub-folder of examples for each."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--json", action="store_true", help="print the totals as JSON")

    @linking_together()
    def handle(self, *args: Any, **options: Any) -> None:
        files = labelled_pdfs(options["folder"])
        self.labels: dict[bytes, str] = {}
        totals = {"enrolled": 0, "unreadable": 0, "skipped": 0}
        for number, (path, label) in enumerate(files, 1):
            try:
                totals[self._learn(path, label, options["folder"])] += 1
            except RefusedError as refusal:
                self.say(f"{path}: skipped. {refusal.message}")
                totals["skipped"] += 1
            if number % 100 == 0:
                self.say(f"{number} of {len(files)} files")
        if options["json"]:
            self.write_json(totals)
        else:
            self.stdout.write(", ".join(f"{count} {what}" for what, count in totals.items()))
        if totals["skipped"] == len(files):
            raise CommandError("No file could be stored.")

    def _learn(self, path: Path, label: str, folder: Path) -> str:
        if not label:
            raise RefusedError("no_class", "It lies in no template's folder.")
        data = file_bytes(path)
        if (first := self.labels.setdefault(hashlib.sha256(data).digest(), label)) != label:
            raise RefusedError("conflicting_labels", f"The same file is also in {first}.")
        details = Details(source_path=path.relative_to(folder).as_posix())
        document = learn_document(ContentFile(data, path.name), label, details, by=None)
        if Example.objects.filter(document_id=document.pk).exists():
            return "enrolled"
        problem = document.extraction.reading["problem"] or "too_little_text"
        self.say(f"{path}: stored, but it teaches nothing. {message_for(problem)}")
        return "unreadable"
