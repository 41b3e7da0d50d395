from typing import Any

from django.core.management import CommandError, CommandParser

from core.accounts import create_user
from core.commands import TriagemCommand
from core.models import Role, User
from core.tokens import issue_token


class Command(TriagemCommand):
    help = "Print a new API token for a user."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--role", choices=Role.values, help="create the user with this role if missing")

    def handle(self, *args: Any, **options: Any) -> None:
        username, role = options["user"], options["role"]
        user = User.objects.filter(username=username).first()
        if user is None and role is None:
            raise CommandError(f"There is no user {username!r}. Add --role to create one.")
        if user is None:
            user = create_user(username, role, by=None)
        elif not user.is_active:
            raise CommandError(f"The user {username!r} is deactivated.")
        elif role and role != user.role:
            self.say(f"{username} already exists and keeps the role {user.role}.")
        self.stdout.write(issue_token(user, label="command line"))
