from typing import Any

from django.core.management import CommandParser
from django.core.management.commands import migrate

from core.commands import back_up_aloud, explained
from core.schema import check_schema, migration_lock


class Command(migrate.Command):
    help = "Back up the installation, then migrate its database."
    typed = False  # `call_command` is for code that has taken its own precautions, and for test databases.

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-backup", action="store_true", help="migrate without taking a backup first")

    def run_from_argv(self, argv: list[str]) -> None:
        self.typed = True
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        if not self.typed:
            super().handle(*args, **options)
            return
        with explained(), migration_lock():
            changes = check_schema() or options["migration_name"]  # A name may lead backwards.
            if changes and not (options["no_backup"] or options["plan"] or options["check_unapplied"]):
                back_up_aloud()
            super().handle(*args, **options)
