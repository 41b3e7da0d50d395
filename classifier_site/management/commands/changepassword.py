from django.contrib.auth.management.commands import changepassword

from core.commands import TriagemCommand


class Command(TriagemCommand, changepassword.Command):
    """Django's own, with the checks of the schema that every Triagem command makes."""
