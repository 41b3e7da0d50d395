"""An import's steps from upload to removal.

Each import is a `Run`, and a draft until its columns are chosen.
"""

import datetime
import uuid
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypedDict, cast

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError
from core.models import Unit, User
from core.tables import read_table
from core.text import storable
from documents.intake import store_file
from documents.models import Document
from documents.retention.history.backlog import import_backlog
from documents.retention.history.labelled import prepare_history, store_history
from documents.retention.history.labels import Resolver
from documents.retention.history.rows import Progress, read_columns
from documents.retention.jobs import refresh_suggestions
from documents.retention.uploads import uploaded_table
from documents.runs import UNFINISHED, Run
from models_registry.corpus import forget_imported
from models_registry.models import AbstractRun

HISTORY, BACKLOG = "history_import", "backlog_import"
DRAFT_LASTS = datetime.timedelta(days=1)
State = Run.State

IMPORTED = {
    HISTORY: Action("history_imported", gettext_lazy("Imported labelled history")),
    BACKLOG: Action("backlog_imported", gettext_lazy("Imported a backlog")),
}
REMOVED = Action("history_removed", gettext_lazy("Removed an import of history"))


class ImportOptions(TypedDict, total=False):
    file: str
    stored: str  # The table's name in the storage, for one sent on a page.
    units: list[int]  # A confined sender's.
    # A draft lacks the rest.
    sheet: str
    columns: dict[str, str]
    label_map: dict[str, str]
    edition: int | None
    language: str


def import_options(run: AbstractRun) -> ImportOptions:
    return cast(ImportOptions, run.options)


def all_imports(viewer: User | None = None) -> QuerySet[Run]:
    """The imports that the viewer may see.

    A confined user sees those whose sender had no units but the viewer's.
    """
    runs = Run.objects.filter(kind__in=IMPORTED)
    if viewer and viewer.is_confined:
        own = set(viewer.units.values_list("pk", flat=True))
        senders = runs.filter(options__has_key="units").values_list("pk", "options__units")
        runs = runs.filter(pk__in=[pk for pk, units in senders if own.issuperset(units)])
    return runs.select_related("started_by")


def hand_imports_over(merged: Unit, target: Unit) -> None:
    """Give the backlogs of a merged unit's senders to the unit that took it in."""
    for run in Run.objects.select_for_update().filter(kind=BACKLOG, options__has_key="units"):
        if merged.pk in (units := import_options(run)["units"]):
            import_options(run)["units"] = [target.pk if pk == merged.pk else pk for pk in units]
            run.save(update_fields=["options"])


def is_draft(run: Run) -> bool:
    return "columns" not in run.options


def receive_table(file: File, kind: str, *, by: User) -> Run:
    """Check and store an uploaded table, and return its import as a draft."""
    if kind == HISTORY:  # It adds rules to the schedule, and texts to what all units learn from.
        require_every_unit(by)
    data = uploaded_table(file, "triagem retention import" if kind == HISTORY else "")
    filename = storable(file.name or "")
    read_table(data, filename)
    stored = f"imports/{uuid.uuid4()}"
    options: ImportOptions = {"file": filename, "stored": stored}
    if by.is_confined:
        options["units"] = list(by.units.values_list("pk", flat=True))
    with transaction.atomic():
        run = Run.objects.create(kind=kind, options=options, started_by=by)
        store_file(stored, ContentFile(data))
    return run


def delete_table(run: Run) -> None:
    """Delete an import's uploaded table. It is not redacted, so it stays no longer than it is needed."""
    if "stored" in run.options:
        default_storage.delete(import_options(run)["stored"])


def discard_import(run: Run) -> None:
    """Drop an import that has no result. A worker stops at its next report of progress."""
    all_imports().filter(pk=run.pk).exclude(state=State.DONE).delete()
    delete_table(run)


def discard_old_drafts() -> None:
    for run in all_imports().filter(state=State.WAITING, created_at__lt=timezone.now() - DRAFT_LASTS):
        if is_draft(run):
            discard_import(run)


def run_import(
    run: AbstractRun,
    data: bytes,
    progress: Progress,
    storing: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
) -> None:
    """Import the table as `run.options` say, and save the run with its report. History is all or nothing."""
    options, columns = import_options(run), import_options(run)["columns"]
    table = read_columns(data, options["file"], columns, options.get("sheet", ""))
    remarks = {"remarks": table.remarks} if table.remarks else {}
    if run.kind == BACKLOG:
        report = import_backlog(table, columns, options["file"], progress, by=run.started_by)
        with storing():
            _finish(run, report | remarks)
        return
    resolver = Resolver(options.get("label_map", {}), options.get("edition"))
    prepared = prepare_history(table, columns, resolver, progress)
    with storing():
        _finish(run, store_history(prepared) | remarks)
        if prepared.tally.added:
            refresh_suggestions()


@transaction.atomic
def remove_import(run: Run, *, by: User) -> int:
    """Take back the texts that an import added. Its rules stay, for records may have them by now."""
    run.refresh_from_db(from_queryset=Run.objects.select_for_update())
    if run.kind != HISTORY or run.state != State.DONE or "removed" in run.result:
        raise ConflictError("not_removable", _("This import has nothing to remove."))
    removed = run.result["removed"] = forget_imported(datetime.datetime.fromisoformat(run.result["batch"]))
    all_imports().filter(pk=run.pk).update(result=run.result)
    REMOVED.record(by, run.pk, texts=removed)
    refresh_suggestions()
    return removed


def forget_file_names(going: Sequence[Document]) -> None:
    """Remove a backlog's file and sheet names from its import when the last document from it is erased."""
    names = {document.source_path.rpartition(":")[0] for document in going} - {""}
    staying = Document.with_binned.exclude(pk__in=[document.pk for document in going])
    for run in Run.objects.filter(kind=BACKLOG).exclude(state__in=UNFINISHED) if names else ():
        name = import_options(run)["file"]
        if name in names and not staying.filter(source_path__startswith=f"{name}:").exists():
            options = {**run.options, "file": "…", "sheet": ""}
            result = run.result and {**run.result, "remarks": []}  # They name its sheets.
            Run.objects.filter(pk=run.pk).update(options=options, result=result)


def _finish(run: AbstractRun, report: dict[str, Any]) -> None:
    run.state, run.progress, run.result, run.finished_at = State.DONE, 1, report, timezone.now()
    if isinstance(run, Run):
        # The options stay as they are stored, since a merge of units may have changed them meanwhile.
        run.save(update_fields=["state", "progress", "result", "finished_at"] if run.pk else None)
    else:  # A caller may describe its import with the registry's class, whose table takes no file name.
        fields = (field.attname for field in Run._meta.concrete_fields if not field.primary_key)
        run.pk = Run.objects.create(**{name: getattr(run, name) for name in fields}).pk
    IMPORTED[run.kind].record(run.started_by, run.pk, added=report["added"])
