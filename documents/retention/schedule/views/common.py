from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from core.access import Request
from core.errors import RefusedError
from core.tables import Sheet, read_sheets
from documents.retention.custody.scheduling import lock_custody
from documents.retention.schedule.previews import Preview
from documents.retention.uploads import uploaded_table


def edition_url(pk: int) -> str:
    return f"{reverse('schedule')}?edition={pk}"


@contextmanager
def confirming(request: Request, preview: Callable[[], Preview | None]) -> Iterator[str]:
    """Give the reason for a change, under a lock that keeps the preview true until the change is made."""
    reason = request.POST.get("reason", "")
    with transaction.atomic():
        lock_custody()
        if shown := preview():
            shown.check(request.POST.get("previewed", ""), reason)
        yield reason
        if shown and shown.tally:
            shown.tally.delete()


def uploaded_sheets(request: Request, command: str = "") -> list[Sheet]:
    if not (file := request.FILES.get("file")):
        raise RefusedError("no_file", _("Choose a CSV, XLSX, XLS or ODS file."))
    return read_sheets(uploaded_table(file, command), file.name or "")
