from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from core.sqlite3.estimates import write_estimates


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        import_module("core.locks")  # Before the first connection.
        import_module("core.signin.resets")  # Makes its kind of job known to the workers.
        connection_created.connect(_without_jit)
        post_migrate.connect(write_estimates, sender=self)


def _without_jit(connection: Any, **_signal: Any) -> None:
    """PostgreSQL would spend half a second compiling a nested query that runs in milliseconds."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
