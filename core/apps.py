from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from core.sqlite3.estimates import write_estimates


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        import_module("core.locks")  # Before the first connection.
        import_module("core.signin.resets")  # Makes its kind of job known to the workers.
        post_migrate.connect(write_estimates, sender=self)
