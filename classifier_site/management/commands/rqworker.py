from typing import Any

from django_rq.management.commands import rqworker

from classifier_site.upgrading import redo_outdated
from core.commands import TriagemCommand


class Command(TriagemCommand, rqworker.Command):
    """django-rq's command, which first prepares the database and queues what an upgrade leaves to do."""

    def handle(self, *args: Any, **options: Any) -> None:
        redo_outdated()
        rqworker.Command.handle(self, *args, **options)
