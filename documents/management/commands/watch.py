import argparse
import signal
import sys
import time
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import Error as DatabaseError
from django.db import connection

from core.commands import TriagemCommand, follow_supervisor
from documents.inflow.watching import RECEIVED, REFUSED, Watcher

LOOK_SECONDS = 2


class Command(TriagemCommand):
    help = "Take in the files that arrive in a folder, once each is fully written. Workers then read them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        watcher = Watcher(options["folder"])
        # Stopping at any moment is safe: a file is moved only after its document is committed.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        if options["supervised"]:
            follow_supervisor()
        self.say(f"Watching {watcher.folder}")
        while True:
            try:
                if moved := watcher.look():
                    self.say(f"{moved[RECEIVED]} moved to {RECEIVED}, {moved[REFUSED]} to {REFUSED}")
            except DatabaseError as error:
                self.say(f"The database cannot be used ({type(error).__name__}); trying again shortly")
                connection.close()
            time.sleep(LOOK_SECONDS)
