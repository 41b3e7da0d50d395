"""What the commands for backups share."""

from typing import Any

from django.core.management import CommandError
from django.db import Error as DatabaseError

from core.commands import TriagemCommand


class BackupCommand(TriagemCommand):
    needs_database = False  # They work on the schema that is there, and migrate nothing first.

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except DatabaseError as error:
            raise CommandError(f"The database failed: {error}") from error
        except OSError as error:
            raise CommandError(f"A file cannot be read or written: {error}") from error

    def summary(self, about: dict[str, Any]) -> str:
        files = f"{about['files']} files" if about["with_files"] else "no files"
        return f"{about['snapshot']}  {about['documents']} documents, {files}, from {about['engine']}"

    def tell_faults(self, about: dict[str, Any]) -> bool:
        for fault in ("missing", "changed"):
            for name in about[fault]:
                self.say(f"Already {fault} when the snapshot was taken: {name}")
        return bool(about["missing"] or about["changed"])
