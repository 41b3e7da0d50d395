"""Work that runs in the background, with progress, and is kept as a history.

To add a kind of report, declare it in a module that `documents.apps` imports:

    class ThingOptions(TypedDict):
        limit: int

    def count_things(options: ThingOptions, progress: Progress) -> Result:
        progress(0.5)
        return {"things": 3}  # JSON: figures and ids, never a document's text.

    THINGS = ReportKind("things", gettext_lazy("Count of things"), count_things, page="things")

`page` is the URL name of the view that shows it. That view starts a run on POST, and shows one on GET:

    return redirect(THINGS.url(THINGS.start({"limit": 5}, by=request.user)))
    return render(request, "things.html", THINGS.context(request))  # The run of ?run=ID, or the latest.

Its template includes "reports/_run.html" (progress, cancelling, failure and retry), shows `result` when
there is one, and includes "reports/_history.html".
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from core.jobs import Claim, JobKind, LeaseLostError
from core.models import User
from models_registry.models import AbstractRun, Evaluation

Options = dict[str, Any]
Result = dict[str, Any]
Chosen = TypeVar("Chosen", bound=Mapping[str, Any])
Progress = Callable[[float], None]

State = Evaluation.State
UNFINISHED = (State.WAITING, State.RUNNING)
PROGRESS_SECONDS = 0.5
HISTORY_PAGE = 10

REPORTS: dict[str, "ReportKind[Any]"] = {}


class Run(AbstractRun):
    """An uploaded ZIP or table, from its arrival to its report.

    Its file names, paths and refusals may name people, so it is no `Evaluation` of the registry.
    """


@dataclass(frozen=True)
class ReportKind(Generic[Chosen]):
    """A kind of report. `Chosen` is the TypedDict of its options, which `compute` declares."""

    name: str
    label: str | Promise
    compute: Callable[[Chosen, Progress], Result]
    page: str
    describe: Callable[[Evaluation], str] | None = None  # One line on a finished run, for the history.

    def __post_init__(self) -> None:
        REPORTS[self.name] = self

    def runs(self) -> QuerySet[Evaluation]:
        return Evaluation.objects.filter(kind=self.name).select_related("started_by")

    def url(self, run: Evaluation) -> str:
        return f"{reverse(self.page)}?run={run.pk}"

    @transaction.atomic
    def start(self, options: Chosen | None = None, *, by: User | None) -> Evaluation:
        """Queue a run, unless one with the same options is under way."""
        same = (run for run in self.runs().filter(state__in=UNFINISHED) if run.options == (options or {}))
        if run := next(same, None):
            return run
        run = Evaluation.objects.create(kind=self.name, options=options or {}, started_by=by)
        RUN_REPORT.enqueue(run.pk)
        return run

    def save_now(self, options: Chosen, *, by: User | None) -> Evaluation:
        """Put a report that is quick to compute straight into the history."""
        done = _finished(self.compute(options, lambda _share: None))
        return Evaluation.objects.create(kind=self.name, options=options, started_by=by, **done)

    def requested(self, request: HttpRequest) -> Evaluation | None:
        """The run that ?run= names, or else the latest."""
        pk = request.GET.get("run")
        if not pk:
            return self.runs().first()
        if not pk.isdecimal() or len(pk) > 18:
            raise Http404
        return get_object_or_404(self.runs(), pk=pk)

    def context(self, request: HttpRequest) -> dict[str, Any]:
        run = self.requested(request)
        page = Paginator(self.runs(), HISTORY_PAGE).get_page(request.GET.get("page"))
        history = [
            (past, self.url(past), self.describe(past) if self.describe and past.state == State.DONE else "")
            for past in page
        ]
        return {"run": run, "result": run.result if run else None, "history": history, "history_page": page}


@transaction.atomic
def retry_run(run: Evaluation) -> None:
    if Evaluation.objects.filter(pk=run.pk, state=State.FAILED).update(state=State.WAITING, progress=0):
        RUN_REPORT.enqueue(run.pk)


@transaction.atomic
def cancel_run(run: Evaluation) -> None:
    """Drop a run that has no result. A worker stops at its next report of progress."""
    RUN_REPORT.cancel(run.pk)
    Evaluation.objects.filter(pk=run.pk).exclude(state=State.DONE).delete()


def _finished(result: Result) -> dict[str, Any]:
    return {"state": State.DONE, "progress": 1, "result": result, "finished_at": timezone.now()}


def _run(claim: Claim) -> None:
    row = Evaluation.objects.filter(pk=claim.subject).exclude(state=State.DONE)
    if (run := row.first()) is None:
        return
    row.update(state=State.RUNNING, progress=0)
    written = time.monotonic()

    def progress(share: float) -> None:
        nonlocal written
        if time.monotonic() - written >= PROGRESS_SECONDS:
            if not claim.held().exists():
                raise LeaseLostError
            row.update(progress=min(max(share, 0), 1))
            written = time.monotonic()

    result = REPORTS[run.kind].compute(run.options, progress)
    with claim.completing():
        row.update(**_finished(result))


def _fail(subject: str) -> None:
    Evaluation.objects.filter(pk=subject).update(state=State.FAILED)


RUN_REPORT = JobKind(
    "report", gettext_lazy("Run a report"), _run, queue="train", max_attempts=2, on_failure=_fail
)
