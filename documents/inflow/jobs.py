"""An uploaded ZIP from its arrival to its deletion. Each is a `Run` row.

A run's `options` hold its plan, and its `result` what the page shows: one row for each entry done so far.
"""

import datetime
import time
import uuid
from typing import Any, NotRequired, TypedDict, cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy

from core.errors import RefusedError, UnavailableError
from core.jobs import Claim, JobKind
from core.models import User
from core.text import storable
from documents.inflow.manifests import Manifest
from documents.inflow.plans import NO_DETAILS, Planned, plan_files, receive_planned
from documents.inflow.zips import Zip
from documents.intake import Details, store_file
from documents.models import Document
from documents.reading.archives import Entry
from documents.runs import UNFINISHED, Run

KIND = "zip_upload"
KEPT_FOR = datetime.timedelta(days=1)
# Then the job goes behind the readings that it queued, so results appear and other uploads get their turn.
SLICE_FILES, SLICE_SECONDS = 50, 5
State = Run.State


class ZipOptions(TypedDict):
    """What a ZIP's run needs in order to unpack it. It is emptied at the end, since the plan names files."""

    stored: str
    files: list[Planned]
    entries: NotRequired[list[Entry]]  # As lists, once stored. An earlier release's run lacks them.
    retention_only: bool
    language: str | None  # The sender's, for the refusals in the report.


def zip_options(run: Run) -> ZipOptions:
    return cast(ZipOptions, run.options)


def zip_runs() -> QuerySet[Run]:
    return Run.objects.filter(kind=KIND)


def receive_zip(
    file: File,
    *,
    by: User,
    defaults: Details = NO_DETAILS,
    manifest: Manifest | None = None,
    teach: bool = False,
    retention_only: bool = False,
) -> Run:
    """Check a ZIP and queue its unpacking. One that teaches waits for `start_unpacking`."""
    defaults.cleaned()
    archive = Zip(cast(Any, file), file.size)
    manifest, inside = manifest or archive.manifest(), defaults.source_path or file.name or ""
    plan = plan_files(archive.paths, manifest=manifest, teach=teach, defaults=defaults, inside=inside)
    options: ZipOptions = {
        "stored": f"zips/{uuid.uuid4()}",
        "files": plan.files,
        "entries": archive.entries,
        "retention_only": retention_only,
        "language": translation.get_language(),
    }
    result = {**plan.report, "name": storable(file.name or ""), "rows": []}
    run = Run.objects.create(kind=KIND, options=options, result=result, started_by=by)
    try:
        store_file(zip_options(run)["stored"], file)
    except UnavailableError:
        run.delete()
        raise
    if not teach:
        start_unpacking(run)
    return run


@transaction.atomic
def start_unpacking(run: Run) -> None:
    if zip_runs().filter(pk=run.pk, state=State.WAITING).update(state=State.RUNNING):
        UNPACK.enqueue(run.pk)


@transaction.atomic
def stop_unpacking(run: Run) -> None:
    """Stop unpacking a ZIP. The documents that have been taken from it stay."""
    UNPACK.cancel(run.pk)
    _end(run.pk, State.FAILED)


def forget_old_zips() -> None:
    """Delete the reports and the unconfirmed ZIPs that are a day old, since both may name people."""
    before = timezone.now() - KEPT_FOR
    for run in zip_runs().filter(state=State.WAITING, created_at__lt=before):
        stop_unpacking(run)
    zip_runs().filter(finished_at__lt=before).delete()


def forget_in_reports(ids: set[str]) -> None:
    """Take out of the reports whatever may name these documents. Call inside a transaction."""
    for run in zip_runs().defer("options").iterator(chunk_size=10):
        if any(row.get("id") in ids for row in run.result["rows"]):
            result = _locked_result(run)
            zip_runs().filter(pk=run.pk).update(result=_without(result, ids))


def _locked_result(run: Run) -> Any:
    return zip_runs().select_for_update().values_list("result", flat=True).get(pk=run.pk)


def _without(result: dict[str, Any], ids: set[str]) -> dict[str, Any]:
    rows: list[dict[str, str]] = [{} if row.get("id") in ids else row for row in result["rows"]]
    return {**result, "name": "ZIP", "problems": [], "remarks": [], "processes": [], "rows": rows}


def _unpack(claim: Claim) -> None:
    if (run := zip_runs().filter(pk=claim.subject, state=State.RUNNING).first()) is None:
        return
    rows, total, stored = run.result["rows"], run.result["total"], zip_options(run)["stored"]
    first = len(rows)
    with default_storage.open(stored) as file, translation.override(zip_options(run)["language"]):
        archive = _reopened(file, zip_options(run))
        until = time.monotonic() + SLICE_SECONDS
        for place in range(first, min(total, first + SLICE_FILES)):
            rows.append(_take(run, archive, place))
            if time.monotonic() > until:
                break
    with claim.completing():
        # An erasure may have changed the report, or taken a document of this slice, meanwhile.
        result = _locked_result(run)
        result["rows"] += rows[first:]
        taken = {row["id"] for row in rows[first:] if "id" in row}
        present = Document.with_binned.filter(pk__in=taken).values_list("pk", flat=True)
        if erased := taken - set(map(str, present)):
            result = _without(result, erased)
        zip_runs().filter(pk=run.pk).update(result=result, progress=len(rows) / total)
        if len(rows) < total:
            UNPACK.enqueue(run.pk)
        else:
            _end(run.pk, State.DONE)


def _reopened(file: File, options: ZipOptions) -> Zip:
    if "entries" in options:
        return Zip(file, file.size, [Entry(*entry) for entry in options["entries"]])
    return Zip(file, file.size, levels=1)  # Its plan counts an inner ZIP as one refused file.


def _take(run: Run, archive: Zip, place: int) -> dict[str, str]:
    planned = zip_options(run)["files"][place]
    path = planned["source_path"]
    if planned["refusal"]:
        return {"path": path, "refusal": planned["refusal"]}
    try:
        document, duplicate = receive_planned(
            archive.read(place), planned, by=run.started_by, retention_only=zip_options(run)["retention_only"]
        )
    except UnavailableError:
        raise  # Not this file's fault: the job is tried again.
    except RefusedError as refusal:
        return {"path": path, "refusal": refusal.message}
    # An interrupted attempt may have stored this very entry.
    resumed = document.uploaded_at >= run.created_at and document.source_path == path
    if document.restored:
        return {"id": str(document.pk), "path": path, "restored": "yes"}
    return {"id": str(document.pk), **({"path": path} if duplicate and not resumed else {})}


def _end(pk: object, state: str) -> None:
    unfinished = zip_runs().filter(pk=str(pk), state__in=UNFINISHED)
    if run := unfinished.first():
        unfinished.update(state=state, options={}, finished_at=timezone.now())
        transaction.on_commit(lambda: default_storage.delete(zip_options(run)["stored"]))


UNPACK = JobKind(
    "unpack_zip", gettext_lazy("Unpack a ZIP"), _unpack, on_failure=lambda pk: _end(pk, State.FAILED)
)
