from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand
from documents.demo import fill_demo
from documents.fields.demo import fill_fields_demo, fill_views_demo
from documents.models import Document
from documents.retention.demo import fill_retention_demo


class Command(TriagemCommand):
    help = "Fill an empty installation with generated documents of fictitious insurers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--uploads", type=Path, metavar="DIR", help="where to leave PDFs to upload")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["uploads"] or settings.DATA_DIR / "demo-uploads"
        try:
            fill_demo(folder)
            fill_fields_demo()
            fill_views_demo()
            fill_retention_demo(folder)
        except OSError as error:
            raise CommandError(f"Cannot write {error.filename}: {error.strerror}.") from error
        self.stdout.write(f"Stored {Document.objects.count()} sample documents.")
        self.stdout.write(f"More PDFs, to upload yourself, are in {folder}")
        self.stdout.write("Next: triagem serve")
