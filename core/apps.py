from importlib import import_module

from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        import_module("core.locks")  # Before the first connection.
        import_module("core.signin.resets")  # Makes its kind of job known to the workers.
