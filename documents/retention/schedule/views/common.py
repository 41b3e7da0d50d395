"""What the schedule's pages share: uploading a table, and previewing a change before it is confirmed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.tables import Sheet, read_sheets
from documents.retention.custody.scheduling import lock_custody
from documents.retention.models import Tally
from documents.retention.schedule.previews import Preview, tallied
from documents.retention.uploads import uploaded_table
from documents.retention.views.common import for_every_unit


def edition_url(pk: int) -> str:
    return f"{reverse('schedule')}?edition={pk}"


@contextmanager
def confirming(request: Request, preview: Callable[[], Preview | None]) -> Iterator[str]:
    """Check the posted preview, and yield the posted reason while the change is made.

    The lock that it holds keeps the preview true until then.
    """
    reason = request.POST.get("reason", "")
    with transaction.atomic():
        lock_custody()
        if shown := preview():
            shown.check(request.POST.get("previewed", ""), reason)
        yield reason
        if shown and shown.tally:
            shown.tally.delete()


@allow(ARCHIVISTS)
@require_safe
@for_every_unit
def count_progress(request: Request, pk: int) -> HttpResponseBase:
    """Show how far the background count of a preview has come."""
    tally = Tally.objects.filter(pk=pk).first()
    return render(request, "retention/schedule/_count.html", {"preview": tally and tallied(tally)})


def uploaded_sheets(request: Request, command: str = "") -> list[Sheet]:
    if not (file := request.FILES.get("file")):
        raise RefusedError("no_file", _("Choose a CSV, XLSX, XLS or ODS file."))
    return read_sheets(uploaded_table(file, command), file.name or "")
