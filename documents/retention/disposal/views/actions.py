"""The forms of the disposal pages. Each returns to the batch as it now stands."""

import datetime
from collections.abc import Callable
from contextlib import suppress

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal, valid_ids
from documents.access import visible
from documents.retention.disposal import batches, drafts, execution
from documents.retention.disposal.models import Batch, batches_for

MOST_RECORDS = 10_000  # The batch's page checks every one of them.


@allow(ARCHIVISTS)
@require_POST
def new(request: Request) -> HttpResponse:
    with showing_refusal(request):
        if request.POST.get("all") == "1":
            due = visible(request.user, drafts.free_and_due())
            due = due.order_by("custody__ends_on", "custody__dossier", "pk")
            if request.POST.get("rule"):
                due = due.filter(record__rule=_number(request, "rule"))
            if unit := request.POST.get("unit"):
                due = due.filter(unit=unit.replace("\0", " "))
            ids = list(due.values_list("pk", flat=True))
        elif not (ids := valid_ids(request.POST.getlist("id"))):
            raise RefusedError("nothing_selected", _("Select at least one document."))
        batch = drafts.draft_batch(ids[:MOST_RECORDS], by=request.user)
        if len(ids) > MOST_RECORDS:
            message = _("A batch takes at most %(most)d records, so it has those that fell due first.")
            messages.warning(request, message % {"most": MOST_RECORDS})
        _report_dropped(request, len(set(ids[:MOST_RECORDS])) - batch.items.count())
        return redirect("disposal-batch", batch.pk)
    return redirect("disposal")


@allow(ARCHIVISTS)
@require_POST
def act(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches_for(request.user), pk=pk)
    with showing_refusal(request):
        if (step := _STEPS.get(request.POST.get("action", ""))) is None:
            raise RefusedError("wrong_step", _("The batch is not at that step."))
        step(request, batch, _number(request, "version"))
    return redirect("disposal-batch", pk)


def _number(request: Request, name: str) -> int:
    text = request.POST.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _report_dropped(request: Request, count: int) -> None:
    if count > 0:
        message = ngettext(
            "%(count)d record was left out: it is not due, is on hold, waits for an archivist "
            "or is in another batch.",
            "%(count)d records were left out: they are not due, are on hold, wait for an archivist "
            "or are in another batch.",
            count,
        )
        messages.warning(request, message % {"count": count})


def _save(request: Request, batch: Batch, seen: int) -> None:
    names = {pk: f"remarks-{pk}" for pk in batch.lines.values_list("pk", flat=True)}
    remarks = {pk: request.POST[name] for pk, name in names.items() if name in request.POST}
    drafts.edit_batch(
        batch, with_notice="notice" in request.POST, remarks=remarks, by=request.user, seen=seen
    )


@transaction.atomic
def _submit(request: Request, batch: Batch, seen: int) -> None:
    _save(request, batch, seen)
    before = batch.items.count()
    batches.submit_batch(batch, by=request.user)
    _report_dropped(request, before - batch.items.count())


def _leave_out(request: Request, batch: Batch, seen: int) -> None:
    drafts.leave_out(batch, valid_ids(request.POST.getlist("id")), by=request.user, seen=seen)


def _send_back(request: Request, batch: Batch, seen: int) -> None:
    batches.send_back(batch, request.POST.get("reason", ""), by=request.user, seen=seen)


def _approve(request: Request, batch: Batch, seen: int) -> None:
    batches.approve_batch(batch, request.POST.getlist("read"), by=request.user, seen=seen)


def _publish(request: Request, batch: Batch, seen: int) -> None:
    day = None
    with suppress(ValueError):
        day = datetime.date.fromisoformat(request.POST.get("published_on", ""))
    batches.publish_notice(batch, day, request.POST.get("where", ""), by=request.user, seen=seen)


def _take_out(request: Request, batch: Batch, _seen: int) -> None:
    batches.take_out(batch, valid_ids(request.POST.getlist("id")), by=request.user)


def _execute(request: Request, batch: Batch, seen: int) -> None:
    if request.POST.get("confirmation", "").strip() != str(batch):
        raise RefusedError("not_confirmed", _("Type the batch's number to confirm. Nothing was destroyed."))
    execution.execute_batch(batch, by=request.user, accept_loss="accept_loss" in request.POST, seen=seen)


_STEPS: dict[str, Callable[[Request, Batch, int], None]] = {
    "save": _save,
    "submit": _submit,
    "leave-out": _leave_out,
    "send-back": _send_back,
    "approve": _approve,
    "publish": _publish,
    "take-out": _take_out,
    "execute": _execute,
    "resume": lambda request, batch, _seen: execution.resume_batch(batch, by=request.user),
    "cancel": lambda request, batch, seen: batches.cancel_batch(batch, by=request.user, seen=seen),
}
