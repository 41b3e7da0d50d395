import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, cast

from django.core.management import CommandError, CommandParser
from django.http import FileResponse
from django.urls import get_resolver

from core.auditing.exporting import export_entries
from core.auditing.verifying import verify_chain
from core.commands import TriagemCommand
from core.exports import FORMATS
from core.forms import AuditFilterForm


class Command(TriagemCommand):
    help = "Verify or export the audit log."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        verify = actions.add_parser("verify", help="check the hash chain; exit status 1 if it is broken")
        verify.add_argument("--head", help="a head noted earlier: NUMBER:HASH, or a hash from an export")
        verify.add_argument("--json", action="store_true", help="print the verdict as JSON")
        export = actions.add_parser("export", help="write the entries with their hashes")
        export.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a new .csv or .xlsx file")
        export.add_argument("--search", metavar="WORDS", help="only entries with all these words")
        export.add_argument("--since", metavar="YYYY-MM-DD", help="the first day")
        export.add_argument("--until", metavar="YYYY-MM-DD", help="the last day")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "verify":
            self.verify(options["head"], options["json"])
        else:
            self.export(options["file"], {name: options[name] for name in ("search", "since", "until")})

    def verify(self, noted_head: str | None, as_json: bool) -> None:
        verdict = verify_chain(noted_head)
        if as_json:
            problems = [asdict(problem) | {"message": problem.message} for problem in verdict.problems]
            self.write_json({"intact": verdict.intact} | asdict(verdict) | {"problems": problems})
        elif verdict.intact:
            self.stdout.write(f"The audit log is intact. Entries: {verdict.entries}\nHead: {verdict.head}")
        else:
            for problem in verdict.problems:
                self.stdout.write(problem.message + ("" if problem.id is None else f" (row id {problem.id})"))
        if verdict.linked_now:
            self.say(f"Entries that were waiting and have been linked now: {verdict.linked_now}")
        if not verdict.intact:
            raise CommandError(f"The audit log is broken. Problems: {verdict.problem_count}")

    def export(self, file: Path | None, filters: dict[str, str | None]) -> None:
        format = file.suffix.lower().removeprefix(".") if file else "csv"
        if format not in FORMATS:
            raise CommandError("The file's name must end in .csv or .xlsx.")
        _ = get_resolver().url_patterns  # Imports the modules that declare the actions' labels.
        form = AuditFilterForm(filters)
        if not form.is_valid():
            raise CommandError(" ".join(f"--{name}: {errors[0]}" for name, errors in form.errors.items()))
        if file and file.exists():
            raise CommandError(
                f"{file} exists already. An earlier export is evidence, so it is not replaced."
            )
        response = cast(FileResponse, export_entries(form.entries(), format, by=None))
        with cast(IO[bytes], response.file_to_stream) as written:
            if file is None:
                shutil.copyfileobj(written, sys.stdout.buffer)
                return
            try:
                with file.open("xb") as target:
                    shutil.copyfileobj(written, target)
            except OSError as error:
                raise CommandError(f"{file}: {error.strerror}") from error
