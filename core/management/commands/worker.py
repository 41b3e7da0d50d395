import argparse
import signal
import threading
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import Error as DatabaseError

from core.commands import TriagemCommand, follow_supervisor
from core.operations.heartbeats import beating, queues_served_here
from core.portable import lower_priority
from core.workers import listen, poll


class Command(TriagemCommand):
    help = "Run jobs: as an RQ worker when REDIS_URL is set, and otherwise from the database alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "queues", nargs="*", metavar="QUEUE", help=f"{', '.join(settings.QUEUES)}; all by default"
        )
        parser.add_argument(
            "--check",
            action="store_true",
            help="run nothing; succeed if this host has a live worker (for each QUEUE that is named)",
        )
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def execute(self, *args: Any, **options: Any) -> Any:
        self.needs_database = not options["check"]  # A health check neither migrates nor waits.
        return super().execute(*args, **options)

    def handle(self, *args: Any, **options: Any) -> None:
        queues = options["queues"] or settings.QUEUES
        if unknown := set(queues) - set(settings.QUEUES):
            raise CommandError(f"No queue is called {min(unknown)!r}. Use {', '.join(settings.QUEUES)}.")
        if options["check"]:
            self._check(options["queues"])
            return
        stop = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())
        if options["supervised"]:
            follow_supervisor()
            lower_priority(5)  # Pages come first on the machine that they share.
        with beating(queues):
            (listen if settings.REDIS_URL else poll)(queues, stop)

    def _check(self, queues: list[str]) -> None:
        try:
            served = queues_served_here()
        except DatabaseError as error:
            raise CommandError(f"The workers' heartbeats cannot be read: {error}") from error
        if not served:
            raise CommandError("No worker is alive on this host.")
        if missing := set(queues) - served:
            raise CommandError(f"No worker on this host serves {', '.join(sorted(missing))}.")
        self.stdout.write(f"Served on this host: {', '.join(sorted(served))}")
