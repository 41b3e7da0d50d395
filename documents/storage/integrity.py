"""Which stored files the database needs, and where the storage disagrees with it."""

import hashlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from core.backup.copying import Need
from documents.models import Document, Leftover
from documents.runs import UNFINISHED, Run
from documents.storage.files import delete_unused_original, original_name, unlocked_name
from models_registry.models import ModelVersion

AREAS = ("originals", "derived", "models", "zips", "imports")
# A file is written before its row commits, and a ZIP's row before its file. Neither takes this long.
IN_FLIGHT = timedelta(hours=1)
PAGE = 500
RUNS = ("documents.Run", "models_registry.Evaluation")  # An older schema has ZIPs and imports in the second.
UNNEEDED = ("orphaned", "stale_part")


@dataclass(frozen=True)
class Finding:
    problem: str  # missing, changed, unreadable, orphaned or stale_part
    name: str
    owner: str | None = None


def needed_files(apps: Apps) -> Iterator[Need]:
    """Yield each stored file that cannot be made again. `apps` may be those of an older schema."""
    models = {model._meta.label: model._base_manager for model in apps.get_models()}
    if (documents := models.get("documents.Document")) is not None:
        for pk, sha256, unlocked in _paged(documents.values_list("pk", "sha256", "unlocked")):
            yield Need(original_name(sha256), f"document {pk}", sha256)
            if unlocked:
                yield Need(unlocked_name(Document(pk=pk)), f"document {pk}")
    if (versions := models.get("models_registry.ModelVersion")) is not None:
        for pk, name in _paged(versions.exclude(file="").values_list("pk", "file")):
            yield Need(name, f"model {pk}", name.rpartition("/")[2])
    for label in models.keys() & RUNS:
        holding = models[label].filter(state__in=UNFINISHED, options__has_key="stored")
        for pk, name, state, since in _paged(
            holding.values_list("pk", "options__stored", "state", "created_at")
        ):
            arriving = state == Run.State.WAITING and timezone.now() - since < IN_FLIGHT
            yield Need(name, f"import {pk}", arriving=arriving)


class Inspection:
    """Compares the storage with the database. Each fault is checked twice, so work under way is no alarm."""

    def __init__(self, in_flight: timedelta = IN_FLIGHT) -> None:
        self.settled_before = timezone.now() - in_flight
        self.checked = 0
        self.too_recent = 0  # Files without a row that may yet get one.

    def findings(self) -> Iterator[Finding]:
        for need in needed_files(current_apps):
            self.checked += 1
            # The second look is for bytes that were erased and have been uploaded again.
            if _fault(need) and _is_needed(need.name) and (fault := _fault(need)) and _is_needed(need.name):
                yield Finding(fault, need.name, need.owner)
        for name in chain.from_iterable(map(_stored_under, AREAS)):
            if not _is_accounted_for(name) and self._has_settled(name) and not _is_accounted_for(name):
                yield Finding("stale_part" if name.endswith(".part") else "orphaned", name)

    def _has_settled(self, name: str) -> bool:
        try:
            settled = default_storage.get_modified_time(name) <= self.settled_before
        except Exception:
            if default_storage.exists(name):
                raise
            return False
        self.too_recent += not settled
        return settled


def delete_unneeded(finding: Finding) -> bool:
    if finding.problem not in UNNEEDED:
        return False
    if sha256 := _original_of(finding.name):
        delete_unused_original(sha256)  # Under the lock, since an upload of the same bytes may adopt it.
    else:
        default_storage.delete(finding.name)
    return True


def _paged(rows: QuerySet[Any, Any]) -> Iterator[Any]:
    """Yield rows a page at a time. On SQLite, an open cursor would hide newer changes from later queries."""
    page = list(rows.order_by("pk")[:PAGE])
    while page:
        yield from page
        page = list(rows.order_by("pk").filter(pk__gt=page[-1][0])[:PAGE])


def _fault(need: Need) -> str | None:
    try:
        with default_storage.open(need.name) as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except Exception:  # Each storage has errors of its own.
        if default_storage.exists(need.name):
            return None if need.arriving else "unreadable"
        return None if need.arriving else "missing"
    return None if need.sha256 in ("", found) else "changed"


def _stored_under(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in sorted(files))
    for name in sorted(folders):
        yield from _stored_under(f"{folder}/{name}")


def _is_needed(name: str) -> bool:
    if name.endswith(".part"):
        return False
    if sha256 := _original_of(name):
        return Document.with_binned.filter(sha256=sha256).exists()
    if pk := _document_of(name):
        return Document.with_binned.filter(pk=pk).exists()
    return ModelVersion.objects.filter(file=name).exists() or any(
        runs.objects.filter(state__in=UNFINISHED, options__stored=name).exists()
        for runs in map(current_apps.get_model, RUNS)
    )


def _is_accounted_for(name: str) -> bool:
    """Whether a file is needed, or is waiting to be erased.

    It passes from one to the other, so ask in order.
    """
    if _is_needed(name):
        return True
    if sha256 := _original_of(name):
        return Leftover.objects.filter(sha256=sha256).exists()
    return (pk := _document_of(name)) is not None and Leftover.objects.filter(pk=pk).exists()


def _original_of(name: str) -> str | None:
    last = name.rpartition("/")[2]
    is_digest = len(last) == 64 and not last.strip("0123456789abcdef")
    return last if is_digest and name == original_name(last) else None


def _document_of(name: str) -> uuid.UUID | None:
    try:
        area, _, pk, _ = name.split("/")
        return uuid.UUID(pk) if area == "derived" else None
    except ValueError:
        return None
