"""Keeps the import paths of earlier releases working, for other people's programs and for old migrations."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

MOVED: dict[str, str | tuple[str, ...]] = {
    "classifier_site.address": "classifier_site.environment",
    "classifier_site.memory": "classifier_site.management.commands.serve",
    "classifier_site.secret": "classifier_site.environment",
    "classifier_site.storage_choice": "classifier_site.environment",
    "classifier_site.variables": "classifier_site.environment",
    "core.operations.patience": "core.operations.timeouts",
    "documents.base": "documents.curation",
    "documents.choices": "documents.reviewing.choices",
    "documents.confusion": "documents.reports.confusion",
    "documents.deletion.bin": "documents.bin",
    "documents.downloads": "documents.storage.downloads",
    "documents.evidence": "documents.reviewing.evidence",
    "documents.fields.extraction.narrowing": "documents.fields.extraction.rules",
    "documents.fields.extraction.taxpayers": "documents.fields.extraction.codes",
    "documents.fields.upkeep": "documents.fields.editing",
    "documents.fields.views": ("documents.fields.pages", "documents.fields.desk.views"),
    "documents.files": "documents.storage.files",
    "documents.folders": "documents.inflow.folders",
    "documents.highlights": "documents.reviewing.highlights",
    "documents.integrity": "documents.storage.integrity",
    "documents.positions": "documents.storage.positions",
    "documents.queue": "documents.reviewing.queue",
    "documents.reports.runs": "documents.runs",
    "documents.retention.custody.following": "documents.retention.custody.field_uses",
    "documents.retention.disposal.epitaphs": "documents.retention.disposal.old_links",
    "documents.retention.records_api": "documents.retention.api",
    "documents.retention.views.urls": "documents.retention.urls",
    "documents.samples.catalogue": "documents.samples.generate",
    "documents.search.engines": "documents.fulltext.engines",
    "documents.search.index": "documents.fulltext.index",
    "documents.search.indexing": "documents.fulltext.indexing",
    "documents.search.words": "documents.fulltext.words",
    "documents.taxonomy.history": "documents.taxonomy.following",
    "documents.taxonomy.upkeep": "documents.taxonomy.editing",
    "documents.views.common": ("core.web", "documents.reviewing.session"),
    "documents.views.listing": "documents.fields.columns.pages",
    "documents.views.upload": "documents.inflow.upload",
}
"""Where each module or package is now. One that was divided has several heirs."""


def heirs(name: str) -> tuple[str, ...]:
    if found := MOVED.get(name):
        return (found,) if isinstance(found, str) else found
    package, _, module = name.rpartition(".")
    inside = (f"{heir}.{module}" for heir in (heirs(package) if package else ()))
    return tuple(heir for heir in inside if find_spec(heir))


class Forwarder:
    """Answers an old path with the module itself, so that nothing in it runs or is registered twice."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if heirs(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        found = [import_module(name) for name in heirs(module.__name__)]
        if len(found) == 1:
            sys.modules[module.__name__] = found[0]
        else:
            vars(module).update({k: v for heir in found for k, v in vars(heir).items() if k[0] != "_"})


def forward_old_paths() -> None:
    sys.meta_path.insert(0, Forwarder())
