from importlib import import_module

from django.apps import AppConfig

# Sub-packages with jobs and pages of their own.
PARTS = (
    "base",
    "bundles",
    "conflicts",
    "deletion",
    "groups",
    "inflow",
    "reports",
    "scans",
    "search",
    "taxonomy",
    "webhooks",
)


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        import_module("documents.jobs")
        import_module("documents.waiting.jobs")
        for part in PARTS:
            import_module(f"documents.{part}.jobs")
