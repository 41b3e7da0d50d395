from django_rq.management.commands import rqworker

from core.commands import TriagemCommand


class Command(TriagemCommand, rqworker.Command):
    """django-rq's own, with the checks of the schema that every Triagem command makes."""
