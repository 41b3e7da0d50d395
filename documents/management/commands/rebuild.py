import time
from typing import Any

from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand
from core.jobs import drain, sweep
from documents.curation import rebuild
from documents.curation.redacting import redact_if_outdated
from documents.runs import UNFINISHED
from models_registry.base import base_state
from models_registry.layout.methods import DEFAULT_HASHES
from models_registry.models import Evaluation


class Command(TriagemCommand):
    help = "Recompute every example's fingerprint from its original. The old base serves meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--method", choices=list(DEFAULT_HASHES), help="default: the method in use")

    def handle(self, *args: Any, **options: Any) -> None:
        if base_state().building_id:
            rebuild.rebuild_if_outdated()  # Never join one that an earlier version began.
        run = rebuild.current_rebuild()
        if run and options["method"] in (None, run.options["method"]):
            self.say("Joining the rebuild that is under way.")
        else:
            run = rebuild.start_rebuild(options["method"] or base_state().scheme.method, by=None)
        self._wait_for(run)
        if run.state != Evaluation.State.DONE:
            ending = "was cancelled" if run.options.get("cancelled") else "failed"
            raise CommandError(f"The rebuild {ending}. The old base goes on serving.")
        if redaction := redact_if_outdated():
            self.say("Redacting the stored texts again.")
            self._wait_for(redaction)
            if redaction.state != Evaluation.State.DONE:
                raise CommandError(
                    "The base was rebuilt, but redacting the stored texts failed. See the log."
                )
        drain("read")
        result = run.result or {}
        for document in result["unread"]:
            self.say(f"{document}: the original cannot be read, so its stored summary was used.")
        self.stdout.write(f"{result['examples']} examples signed with the method {run.options['method']}")

    def _wait_for(self, run: Evaluation) -> None:
        """Do the work here, unless a worker gets to it first."""
        shown = 0
        while run.state in UNFINISHED:
            sweep()
            if not drain(rebuild.REBUILD.queue, 1):
                time.sleep(0.5)
            run.refresh_from_db()
            if (percent := int(run.progress * 100)) != shown:
                self.say(f"{percent}%")
                shown = percent
