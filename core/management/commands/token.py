from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from core.accounts import create_user
from core.commands import TriagemCommand
from core.models import Role, User
from core.tokens import issue_token
from core.units import clean_name, unit_key, unit_named

MOST_UNITS = 200


class Command(TriagemCommand):
    help = (
        "Print a new API token for a user. An existing user is never changed, and gets no token "
        "if they see more than --unit asks for."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--role", choices=Role.values, help="create the user with this role if missing")
        parser.add_argument(
            "--unit",
            action="append",
            default=[],
            metavar="NAME",
            help="confine a new user to this unit, which is created if missing; can be repeated",
        )
        parser.add_argument("--days", type=int, help="let the token expire after this many days")

    def handle(self, *args: Any, **options: Any) -> None:
        username, role, units = options["user"], options["role"], list(map(clean_name, options["unit"]))
        if len(units) > MOST_UNITS:
            raise CommandError(f"Give at most {MOST_UNITS} units.")
        with transaction.atomic():
            if user := User.objects.filter(username=username).first():
                self._check_existing(user, role, units)
            elif role:
                user = create_user(
                    username, role, units=[unit_named(name, by=None) for name in units], by=None
                )
            else:
                raise CommandError(f"There is no user {username!r}. Add --role to create one.")
            secret = issue_token(user, label="command line", days=options["days"])
        self.stdout.write(secret)

    def _check_existing(self, user: User, role: str | None, units: list[str]) -> None:
        if not user.is_active:
            raise CommandError(f"The user {user.username!r} is deactivated.")
        asked, held = set(map(unit_key, units)), set(map(unit_key, user.unit_names))
        reach = f"the units {', '.join(user.unit_names)}" if held else "every unit"
        kept = f"{user} already exists and keeps the role {user.role} and {reach}."
        if asked and not (held and held <= asked):
            raise CommandError(
                f"{kept} The token would allow more than you asked for, so none was issued. "
                "Name a new user, or change this one on the Users page."
            )
        if role not in (None, user.role) or asked != held:
            self.say(kept)
