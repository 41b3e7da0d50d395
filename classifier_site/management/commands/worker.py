from typing import Any

from classifier_site.upgrading import redo_outdated
from core.management.commands import worker


class Command(worker.Command):
    """The worker of `core`, which first queues what an upgrade leaves to do."""

    def handle(self, *args: Any, **options: Any) -> None:
        if not (options["check"] or options["supervised"]):
            redo_outdated()
        super().handle(*args, **options)
