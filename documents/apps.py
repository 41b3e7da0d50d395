from importlib import import_module

from django.apps import AppConfig


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        for module in ("documents.jobs", "documents.reports.jobs", "documents.base.jobs"):
            import_module(module)
