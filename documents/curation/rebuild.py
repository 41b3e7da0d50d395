"""Rebuilding the base from the stored originals, in resumable batches.

A rebuild is an Evaluation whose result holds its place. It walks the examples by id, and a correction
makes an example with a higher id, so the walk ends only when it has caught up with the reviewers.
"""

import time
from dataclasses import dataclass
from typing import NotRequired, TypedDict, cast

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.errors import ConflictError
from core.jobs import Claim, JobKind, LeaseLostError
from core.models import Job, User
from core.redacted import Summary
from documents.classification import Extract, extract_again
from documents.jobs import RESCORE
from documents.models import UNSURE, Document
from documents.privacy import summarise
from documents.runs import UNFINISHED
from documents.scans.rereading import REREAD, drop_added_text, keep_anew, with_ocr
from documents.teaching import stored_reading
from models_registry import rebuilding
from models_registry.base import base_state
from models_registry.layout.match import distinct_words
from models_registry.models import Evaluation, Example, Scheme

KIND = "rebuild"
BATCH = 50
BATCH_SECONDS = 10  # Then the job goes to the back of its queue.

STARTED = Action("rebuild_started", _("Started a rebuild of the base"))
CANCELLED = Action("rebuild_cancelled", _("Cancelled a rebuild of the base"))
FINISHED = Action("rebuild_finished", _("Finished a rebuild of the base"))


class RebuildOptions(TypedDict):
    method: str
    scheme: int  # The one being built.
    upgrade: bool  # The stored signatures come from another version, so originals are read again.
    cancelled: NotRequired[bool]  # Set when it is stopped.


def rebuild_options(run: Evaluation) -> RebuildOptions:
    return cast(RebuildOptions, run.options)


def rebuilds() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(kind=KIND)


def current_rebuild() -> Evaluation | None:
    return rebuilds().filter(state__in=UNFINISHED).first()


@transaction.atomic
def start_rebuild(method: str, *, by: User | None) -> Evaluation:
    scheme = rebuilding.begin(method)
    options = RebuildOptions(
        method=method, scheme=scheme.pk, upgrade=rebuilding.is_outdated(base_state().scheme)
    )
    place: dict[str, object] = {
        "last_document": None,
        "last_example": 0,
        "documents": 0,
        "examples": 0,
        "unread": [],
    }
    run = Evaluation.objects.create(kind=KIND, options=options, result=place, started_by=by)
    Job.objects.filter(kind=REBUILD.name, state=Job.State.FAILED).delete()
    REBUILD.enqueue(run.pk)
    STARTED.record(by, run.pk, method=method)
    return run


@transaction.atomic
def rebuild_if_outdated() -> Evaluation | None:
    """Start a rebuild if the signatures come from another version's reading, redaction or features."""
    state = rebuilding.locked_state()
    scheme = state.building or state.scheme
    if not rebuilding.is_outdated(scheme):
        return None
    if run := current_rebuild():
        cancel_rebuild(run, by=None)
    return start_rebuild(scheme.method, by=None)


@transaction.atomic
def cancel_rebuild(run: Evaluation, *, by: User | None) -> None:
    REBUILD.cancel(run.pk)
    if not _stop(run.pk, cancelled=True):
        raise ConflictError("not_rebuilding", str(_("That rebuild has already ended.")))
    CANCELLED.record(by, run.pk)


def _stop(run_id: int | str, *, cancelled: bool = False) -> bool:
    run = rebuilds().select_for_update().filter(pk=run_id, state__in=UNFINISHED).first()
    if run is None:
        return False
    run.state, run.finished_at = Evaluation.State.FAILED, timezone.now()
    rebuild_options(run)["cancelled"] = cancelled
    run.save()
    rebuilding.abandon(rebuild_options(run)["scheme"])
    DISCARD.enqueue(rebuild_options(run)["scheme"])
    return True


def _failed(subject: str) -> None:
    _stop(subject)


def _work(claim: Claim) -> None:
    run = rebuilds().get(pk=claim.subject)
    if run.state in UNFINISHED:
        _Batch(claim, run, Scheme.objects.get(pk=rebuild_options(run)["scheme"])).work()
    elif not current_rebuild():  # Retried from the list of failed jobs.
        with claim.completing():
            start_rebuild(rebuild_options(run)["method"], by=run.started_by)


@dataclass
class _Batch:
    """One job's share of a rebuild: waiting documents are read again first, then the examples."""

    claim: Claim
    run: Evaluation
    scheme: Scheme

    def __post_init__(self) -> None:
        self.place = self.run.result or {}

    def work(self) -> None:
        self.left = self._waiting().count() + self._examples().count()
        ends = time.monotonic() + BATCH_SECONDS
        for _step in range(BATCH):
            if document := self._waiting().first():
                self._refresh(document)
            elif example := self._examples().first():
                self._sign(example)
            else:
                break
            if time.monotonic() > ends:
                break
        with self.claim.completing():
            old = rebuilding.locked_state().scheme_id
            if self._waiting().exists() or self._examples().exists():
                REBUILD.enqueue(self.run.pk)
            else:
                self._finish(old)

    def _waiting(self) -> QuerySet[Document]:
        if not rebuild_options(self.run)["upgrade"]:
            return Document.objects.none()
        waiting = Document.objects.filter(status__in=UNSURE).order_by("pk")
        last = self.place["last_document"]
        return waiting.filter(pk__gt=last) if last else waiting

    def _examples(self) -> QuerySet[Example]:
        return Example.objects.filter(pk__gt=self.place["last_example"]).order_by("pk")

    def _refresh(self, document: Document) -> None:
        extracted = _read_again(document)
        with transaction.atomic():
            if (held := self._hold(document)) and extracted:
                (keep_anew if extracted.summary else drop_added_text)(held, extracted)
            self.place["last_document"] = str(document.pk)
            self.place["documents"] += 1
            self._save_place()

    def _sign(self, example: Example) -> None:
        """Recompute an example's fingerprint from its original, or from stored text if that is unreadable."""
        # Changing a document's terms replaces its example, so stale terms never reach `sign_again`.
        document = Document.objects.filter(pk=example.document_id).first()
        extracted = _read_again(document) if document else None
        summary = Summary.from_json(example.summary)
        fresh = None
        if document and extracted and extracted.summary:
            fresh = summarise(extracted.reading, document.added_terms, document.released_terms)
        usable = fresh is not None and distinct_words(fresh) > 0
        if document and not usable and (reading := stored_reading(document)) and not reading.problem:
            # The example's own summary may hold names that an earlier redaction missed.
            again = summarise(reading, document.added_terms, document.released_terms)
            summary = again if distinct_words(again) else summary
        with transaction.atomic():
            held = self._hold(document)
            if held and extracted:
                drop_added_text(held, extracted)
            if rebuilding.sign_again(example.pk, fresh if fresh and usable else summary, self.scheme):
                self.place["examples"] += 1
                if held and extracted and usable:
                    keep_anew(held, extracted)
                elif str(example.document_id) not in self.place["unread"]:
                    self.place["unread"].append(str(example.document_id))
            self.place["last_example"] = example.pk
            self._save_place()

    def _hold(self, document: Document | None) -> Document | None:
        """Lock the job against a cancellation, and the document, if it is still there, against a reviewer."""
        if not self.claim.held().select_for_update().first():
            raise LeaseLostError
        return document and Document.objects.select_for_update().filter(pk=document.pk).first()

    def _save_place(self) -> None:
        self.left = max(self.left - 1, 0)
        done = self.place["documents"] + self.place["examples"]
        self.run.state, self.run.progress = Evaluation.State.RUNNING, done / max(done + self.left, 1)
        self.run.save()

    def _finish(self, old_scheme: int) -> None:
        rebuilding.switch()
        self.place["examples"] = Example.objects.count()
        self.run.state, self.run.progress, self.run.finished_at = Evaluation.State.DONE, 1, timezone.now()
        self.run.save()
        DISCARD.enqueue(old_scheme)
        RESCORE.enqueue()
        if rebuild_options(self.run)["upgrade"]:
            REREAD.enqueue()
        FINISHED.record(
            self.run.started_by, self.run.pk, method=self.scheme.method, examples=self.place["examples"]
        )


def _read_again(document: Document) -> Extract | None:
    try:
        return with_ocr(document, extract_again(document))
    except OSError:
        return None


def _discard(claim: Claim) -> None:
    rebuilding.discard(int(claim.subject))


REBUILD = JobKind("rebuild", _("Rebuild the base"), _work, queue="train", on_failure=_failed)
DISCARD = JobKind("discard_scheme", _("Delete unused signatures"), _discard, priority=-1)
