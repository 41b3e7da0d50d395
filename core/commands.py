"""What Triagem's commands share."""

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError

from core.deadlocks import run_through_deadlocks
from core.errors import RefusedError
from core.locks import note_lasting_effect
from core.portable import stop_self, take_standard_input
from core.schema import back_up_if_used, check_schema, migration_lock, stop_when_outdated
from core.wakeups import leave_listening_to_caller, ring


def prepare_database() -> None:
    """Create the database, or back it up and migrate it, so that no command needs a step before it."""
    with explained(), migration_lock():
        if not check_schema():
            return
        if not settings.MAY_MIGRATE:
            raise CommandError(
                "The database has not been migrated to this release, and TRIAGEM_MIGRATE is off here. "
                "Start the site first, or run `triagem migrate` on the machine that keeps the backups."
            )
        back_up_aloud()
        call_command("migrate", interactive=False, verbosity=0)


def back_up_aloud() -> None:
    """Back up the database before a migration, and say where the copy is."""
    if backup := back_up_if_used():
        print(f"Upgrading the database. Its backup is in {backup}", file=sys.stderr, flush=True)


@contextmanager
def explained() -> Iterator[None]:
    """Turn a refusal or an unusable database into a command's error message, in place of a traceback."""
    try:
        yield
    except RefusedError as refusal:
        raise CommandError(refusal.message) from refusal
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from error


class TriagemCommand(BaseCommand):
    """A command that prepares the database first, and reports a refusal as a message."""

    requires_system_checks: list[str] = []
    needs_database = True
    owns_process = False

    def run_from_argv(self, argv: list[str]) -> None:
        self.owns_process = True
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        outdated = None
        if self.needs_database:
            prepare_database()
            outdated = stop_when_outdated() if self.owns_process else None
        try:
            output = run_through_deadlocks(partial(super().execute, *args, **options))
        except RefusedError as refusal:
            raise CommandError(refusal.message) from refusal
        if outdated and outdated.is_set():
            raise CommandError("Stopped, because the database is newer than this release.")
        return output

    def say(self, message: str) -> None:
        """Write progress or a notice to standard error, which leaves standard output to the result."""
        self.stderr.write(printable(message), style_func=str)

    def write_json(self, value: object) -> None:
        note_lasting_effect()
        self.stdout.write(json.dumps(value))
        self.stdout.flush()


def printable(text: str) -> str:
    """Keep a file name's control characters from acting on the terminal."""
    return "".join(char if char.isprintable() else "?" for char in text)


def follow_supervisor() -> None:
    """Take wake-ups from `serve`, and end with it. Standard input is a pipe that closes however it ends."""

    pipe = take_standard_input()

    def wait() -> None:
        while os.read(pipe, 4096):
            ring(settings.QUEUES)
        stop_self()

    leave_listening_to_caller()
    threading.Thread(target=wait, daemon=True).start()
