from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management import CommandError

from core.accounts import NO_PASSWORD
from core.commands import TriagemCommand
from core.models import User


class Command(TriagemCommand, changepassword.Command):
    """Django's command, which first prepares the database and refuses an account of single sign-on."""

    def handle(self, *args: Any, **options: Any) -> Any:
        if User.objects.filter(username=options["username"]).exclude(issuer="").exists():
            raise CommandError(str(NO_PASSWORD))
        return super().handle(*args, **options)
