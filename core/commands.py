"""What Triagem's commands share."""

import json
import os
import signal
import sys
import threading
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from core.errors import RefusedError


def prepare_database() -> None:
    """Create or migrate the database, so that no command needs a step before it."""
    try:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from error


class TriagemCommand(BaseCommand):
    requires_system_checks: list[str] = []
    needs_database = True

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_database:
            prepare_database()
        try:
            return super().execute(*args, **options)
        except RefusedError as refusal:
            raise CommandError(refusal.message) from refusal

    def say(self, message: str) -> None:
        """Progress and notices go to standard error, which leaves standard output to the result."""
        self.stderr.write(printable(message), style_func=str)

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value))
        self.stdout.flush()


def printable(text: str) -> str:
    """Keep a file name's control characters from acting on the terminal."""
    return "".join(char if char.isprintable() else "?" for char in text)


def follow_supervisor() -> None:
    """End with `serve`. Standard input is a pipe from it, which closes however that process ends."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()
