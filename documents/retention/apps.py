from importlib import import_module

from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "documents.retention"

    def ready(self) -> None:
        for module in ("jobs", "history.jobs", "modelling.jobs"):
            import_module(f"{self.name}.{module}")
