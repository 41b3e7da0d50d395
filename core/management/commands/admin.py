import sys
from getpass import getpass
from typing import Any

from axes.utils import reset as lift_lockout
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser
from django.db import transaction

from core import accounts
from core.commands import TriagemCommand
from core.locks import note_lasting_effect
from core.models import Role, User
from core.signin.factors import remove_factor

LONGEST_PASSWORD = 4096


class Command(TriagemCommand):
    help = (
        "Let an administrator back in: create USER or make them an active administrator of every unit, "
        "set a new password and remove their second factor. Asks for the password, or reads it from a pipe."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")

    def handle(self, *args: Any, **options: Any) -> None:
        username = User.normalize_username(options["user"])
        user = User.objects.filter(username=username).first()
        if user and user.is_from_provider:
            raise CommandError(f"{accounts.NO_PASSWORD} Name another user, or a new one.")
        password = _new_password(user or User(username=username))
        note_lasting_effect()  # A pipe cannot be read twice.
        with transaction.atomic():
            if user is None:
                user = accounts.create_user(username, Role.ADMIN, password, by=None)
            else:
                accounts.change_user(user, role=Role.ADMIN, active=True, units=[], by=None)
                accounts.set_password(user, password, by=None)
                remove_factor(user, by=None)
            lift_lockout(username=username)
        self.say(f"{user} is an administrator of every unit, with the new password and no second factor.")


def _new_password(user: User) -> str:
    if not sys.stdin.isatty():
        password = sys.stdin.readline(LONGEST_PASSWORD + 1).rstrip("\r\n")
    elif (password := getpass("New password: ")) != getpass("Again: "):
        raise CommandError("The two passwords differ.")
    if len(password) > LONGEST_PASSWORD:
        raise CommandError(f"A password has at most {LONGEST_PASSWORD} characters.")
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from error
    return password
