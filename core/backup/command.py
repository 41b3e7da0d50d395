"""What the commands for backups share."""

import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import Error as DatabaseError

from core.backup.folder import Folder
from core.backup.passphrases import passphrase_from_environment, passphrase_from_file, passphrase_from_prompt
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

    def add_passphrase_arguments(self, parser: CommandParser) -> None:
        one = parser.add_mutually_exclusive_group()
        one.add_argument(
            "--passphrase-file", type=Path, metavar="FILE", help="its first line is the passphrase"
        )
        one.add_argument(
            "--ask-passphrase", action="store_true", help="ask for the passphrase on the terminal"
        )
        one.add_argument("--no-passphrase", action="store_true", help="ignore the environment's passphrase")

    def open_folder(self, path: Path, options: dict[str, Any]) -> Folder:
        """Unlock a folder with the passphrase that an option, the environment or a prompt gives."""
        encrypted = Folder(path).is_encrypted
        if options["no_passphrase"]:
            passphrase = None
        elif options["passphrase_file"]:
            passphrase = passphrase_from_file(options["passphrase_file"])
        elif options["ask_passphrase"]:
            passphrase = passphrase_from_prompt(twice=not encrypted)
        elif (passphrase := passphrase_from_environment()) is None and encrypted and sys.stdin.isatty():
            passphrase = passphrase_from_prompt(twice=False)
        return Folder.opened(path, passphrase)

    def summary(self, about: dict[str, Any]) -> str:
        files = f"{about['files']} files" if about["with_files"] else "no files"
        line = f"{about['snapshot']}  {about['documents']} documents, {files}, from {about['engine']}"
        return f"{line}, encrypted" if about["encrypted"] else line

    def tell_faults(self, about: dict[str, Any]) -> bool:
        for fault in ("missing", "changed"):
            for name in about[fault]:
                self.say(f"Already {fault} when the snapshot was taken: {name}")
        return bool(about["missing"] or about["changed"])
