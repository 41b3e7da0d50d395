import argparse
import os
import signal
import threading
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand, follow_supervisor
from core.workers import listen, poll


class Command(TriagemCommand):
    help = "Run jobs: as an RQ worker when REDIS_URL is set, and otherwise by polling the database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queues", nargs="*", metavar="QUEUE", help="read, ocr or train; all by default")
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        queues = options["queues"] or settings.QUEUES
        if unknown := set(queues) - set(settings.QUEUES):
            raise CommandError(f"No queue is called {min(unknown)!r}. Use {', '.join(settings.QUEUES)}.")
        stop = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())
        if options["supervised"]:
            follow_supervisor()
            os.nice(5)  # Pages come first on the machine that they share.
        (listen if settings.REDIS_URL else poll)(queues, stop)
