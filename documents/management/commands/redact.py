import json
import sys
from typing import Any

from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand
from documents.privacy import find_spans, redact_text


class Command(TriagemCommand):
    help = "Redact standard input."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--json",
            action="store_true",
            help='read {"text"} lines and print {"spans": [[start, end]]} lines',
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["json"]:
            self.stdout.write(redact_text(_decoded(sys.stdin.buffer.read())), ending="")
            return
        for number, line in enumerate(sys.stdin.buffer, 1):
            if line.strip():
                spans = find_spans(_text_of(_decoded(line), number))
                self.write_json({"spans": [[span.start, span.end] for span in spans]})


def _decoded(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _text_of(line: str, number: int) -> str:
    try:
        text = json.loads(line)["text"]
    except (ValueError, KeyError, TypeError, RecursionError):
        text = None
    if not isinstance(text, str):
        raise CommandError(f'Line {number} is not a JSON object with a "text" string.')
    return text
