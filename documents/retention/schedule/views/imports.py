"""The page that imports a schedule.

Its preview carries the file's cells in a signed field, so nothing is stored until a person confirms.
"""

from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.core import signing
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError, TooLargeError
from core.tables import Sheet
from core.web import showing_refusal
from documents.retention.models import Edition
from documents.retention.schedule.columns import LABELS
from documents.retention.schedule.importing import (
    compare,
    find_edition,
    import_schedule,
    replacements,
    totals,
)
from documents.retention.schedule.previews import Preview, preview_of
from documents.retention.schedule.reading import Table, read_schedule
from documents.retention.schedule.views.common import confirming, edition_url, uploaded_sheets
from documents.retention.views.common import for_every_unit

_SALT = "schedule-import"
_MAX_CARRIED = 2_000_000  # Under Django's limit for a form's fields.


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@for_every_unit
def import_table(request: Request) -> HttpResponseBase:
    context: dict[str, Any] = {"editions": Edition.objects.filter(retired=False)}
    if request.method == "POST":
        with showing_refusal(request):
            sheets, carried = _sheets(request)
            table = read_schedule(sheets, request.POST.get("sheet", ""))
            name = request.POST.get("edition", "").strip()
            if not name and (file := request.FILES.get("file")):
                name = PurePath(file.name or "").stem
            update = "update" in request.POST
            columns = [(title, LABELS.get(field)) for title, field in table.columns]
            context |= {"table": table, "columns": columns, "carried": carried, "name": name}
            edition = find_edition(name)
            # Choices that were altered after the preview get another preview.
            choices = f"{table.sheet}/{edition.name}/{update}"
            if request.POST.get("confirm") == choices:
                with (
                    showing_refusal(request),
                    confirming(request, lambda: _preview(table, edition, update)) as reason,
                ):
                    stored = import_schedule(table, name, request.user, update, reason)
                    done = _("Rules added: %(added)d. Updated: %(updated)d.")
                    messages.success(request, done % totals(table))
                    return redirect(edition_url(stored.pk))
            elif "confirm" in request.POST:
                messages.info(request, _("Your choices changed. Check this preview, then import."))
            context |= {"preview": _preview(table, edition, update), "reason": request.POST.get("reason", "")}
            problems = [row for row in table.rows if row.problems or row.outcome in ("differs", "updated")]
            context |= {"edition": edition, "totals": totals(table), "problems": problems}
            context |= {"choices": choices, "update": update}
    return render(request, "retention/schedule/import.html", context)


def _preview(table: Table, edition: Edition, update: bool) -> Preview | None:
    """Set each row's outcome, and preview what replacing the stored rules would do."""
    return preview_of(replacements(table, compare(table, edition, update)), f"import {edition.pk}")


def _sheets(request: Request) -> tuple[list[Sheet], str]:
    if carried := request.POST.get("carried"):
        try:
            return [Sheet(name, rows) for name, rows in signing.loads(carried, salt=_SALT)], carried
        except signing.BadSignature as error:
            raise RefusedError("bad_preview", _("That preview is damaged. Choose the file again.")) from error
    sheets = uploaded_sheets(request, "triagem schedule import")
    carried = signing.dumps([[sheet.name, sheet.rows] for sheet in sheets], salt=_SALT, compress=True)
    if len(carried) > _MAX_CARRIED:
        raise TooLargeError("too_large", _("This file is too large for a schedule."))
    return sheets, carried
