"""Running an import as a job, with progress and cancellation."""

import time
from typing import Any

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext_lazy

from core.errors import ConflictError, RefusedError
from core.jobs import Claim, JobKind, LeaseLostError
from documents.retention.history.imports import (
    State,
    all_imports,
    delete_table,
    discard_import,
    import_options,
    is_draft,
    run_import,
)
from documents.runs import UNFINISHED, Run
from documents.storage.files import stored_bytes

PROGRESS_SECONDS = 0.5


@transaction.atomic
def start_import(run: Run, choices: dict[str, Any]) -> None:
    """Queue a draft. `choices` are its `columns`, and optionally a `sheet`, `label_map` and `edition`."""
    run.refresh_from_db(from_queryset=Run.objects.select_for_update())
    if not is_draft(run):
        raise ConflictError("already_started", translation.gettext("This import has already started."))
    run.options |= {**choices, "language": translation.get_language()}
    run.save(update_fields=["options"])
    IMPORT.enqueue(run.pk)


@transaction.atomic
def cancel_import(run: Run) -> None:
    IMPORT.cancel(run.pk)
    discard_import(run)


def _import(claim: Claim) -> None:
    row = all_imports().filter(pk=claim.subject, state__in=UNFINISHED)
    if (run := row.first()) is None:
        return
    row.update(state=State.RUNNING, progress=0)
    written = time.monotonic()

    def progress(share: float) -> None:
        nonlocal written
        if time.monotonic() - written >= PROGRESS_SECONDS:
            if not claim.held().exists():
                raise LeaseLostError
            row.update(progress=share)
            written = time.monotonic()

    try:
        with translation.override(import_options(run)["language"]):
            run_import(run, stored_bytes(import_options(run)["stored"]), progress, claim.completing)
    except RefusedError as refusal:
        row.update(state=State.FAILED, result={"message": refusal.message})
    delete_table(run)


def _fail(subject: str) -> None:
    for run in all_imports().filter(pk=subject):
        all_imports().filter(pk=subject).exclude(state=State.DONE).update(state=State.FAILED)
        delete_table(run)


IMPORT = JobKind(
    "import_table", gettext_lazy("Import a table"), _import, queue="train", max_attempts=2, on_failure=_fail
)
