"""Redacting the stored texts again after an upgrade. Examples are left to the rebuild.

The work is an Evaluation whose result holds the last row done in each store. Each row is redone in a
transaction of its own, and can be redone twice, so a batch can be cut anywhere.
"""

import time
from typing import Any, TypedDict, cast

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.jobs import Claim, JobKind
from documents import hooks
from documents.deletion.leftovers import CLEAR
from documents.models import Extraction
from documents.privacy import summarise
from documents.reading import Reading
from documents.runs import State
from models_registry import base
from models_registry.corpus import outdated_texts
from models_registry.models import BaseState, Evaluation
from models_registry.rebuilding import locked_state

KIND = "redaction"
BATCH = 500
BATCH_SECONDS = 5  # Then the job goes to the back of its queue.

FINISHED = Action("redaction_finished", _("Finished redacting the stored texts again"))


class RedactionOptions(TypedDict):
    preprocessing: int  # The version that the stored texts are brought to.


def current_redaction() -> Evaluation | None:
    """The redaction run that is under way, or has failed and can be resumed."""
    return Evaluation.objects.filter(kind=KIND).exclude(state=State.DONE).first()


@transaction.atomic
def redact_if_outdated() -> Evaluation | None:
    """Start or resume the work, if an earlier version redacted something that is stored."""
    if locked_state().summaries >= base.PREPROCESSING and not outdated_texts().exists():
        return None
    unfinished = Evaluation.objects.filter(kind=KIND).exclude(state=State.DONE)
    unfinished.exclude(options__preprocessing=base.PREPROCESSING).delete()
    unfinished.filter(state=State.FAILED).update(state=State.WAITING)
    run = unfinished.first() or Evaluation.objects.create(
        kind=KIND, options=RedactionOptions(preprocessing=base.PREPROCESSING), result={"done": 0, "last": {}}
    )
    REDACT.enqueue(run.pk)
    return run


def redact_summary(document_id: Any) -> None:
    """Summarise a document's stored reading again. Its result stays as it is."""
    row = Extraction.objects.filter(pk=document_id, summary__isnull=False)
    if (stored := row.first()) is None:
        return
    summary = summarise(Reading.from_json(stored.reading)).to_json()
    with transaction.atomic():
        # A document that was read again meanwhile has a newer summary than this one.
        if row.select_for_update().values_list("reading", flat=True).first() == stored.reading:
            row.update(summary=summary)


def _stores() -> dict[str, hooks.Store]:
    summaries = hooks.Store(lambda: Extraction.objects.filter(summary__isnull=False), redact_summary)
    return {"summaries": summaries, **hooks.REDACTED_STORES}


def _left(place: dict[str, Any]) -> dict[str, QuerySet[Any]]:
    after = {name: {"pk__gt": last} for name, last in place["last"].items()}
    return {name: store.rows().filter(**after.get(name, {})) for name, store in _stores().items()}


def _work(claim: Claim) -> None:
    row = Evaluation.objects.filter(pk=claim.subject).exclude(state=State.DONE)
    if (run := row.first()) is None:
        return
    place = run.result or {}
    if "total" not in place:
        place["total"] = sum(rows.count() for rows in _left(place).values())
    finished = not _redo_batch(place)
    with claim.completing():
        if finished:
            _finish(run)
            row.update(state=State.DONE, progress=1, result=place, finished_at=timezone.now())
        else:
            # Uploads of the meantime are walked over too, so the count can pass the total.
            share = min(place["done"] / (place["total"] + 1), 0.99)
            row.update(state=State.RUNNING, progress=share, result=place)
            REDACT.enqueue(run.pk)


def _redo_batch(place: dict[str, Any]) -> bool:
    """Work on the first store that has rows left, and say whether there was one."""
    ends = time.monotonic() + BATCH_SECONDS
    for name, rows in _left(place).items():
        batch = list(rows.order_by("pk").values_list("pk", flat=True)[:BATCH])
        for pk in batch:
            _stores()[name].redo(pk)
            place["last"][name] = str(pk)
            place["done"] += 1
            if time.monotonic() > ends:
                break
        if batch:
            return True
    return False


def _finish(run: Evaluation) -> None:
    BaseState.objects.update(summaries=cast(RedactionOptions, run.options)["preprocessing"])
    for hook in hooks.AFTER_REDACTION:
        hook()
    CLEAR.enqueue()  # SQLite's file and log still hold the old texts.
    FINISHED.record(None, run.pk)


def _fail(subject: str) -> None:
    Evaluation.objects.filter(pk=subject).exclude(state=State.DONE).update(state=State.FAILED)


# Behind the rebuild, which reviewers are waiting for.
REDACT = JobKind(
    "redact_stored",
    _("Redact the stored texts again"),
    _work,
    queue="train",
    priority=-1,
    on_failure=_fail,
    one_at_a_time=True,
)
