"""A batch's printable papers: the elimination list, the public notice and the certificate."""

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.access import ARCHIVISTS, Request, allow
from core.exports import table_response
from documents.retention.disposal.models import Batch, batches_for
from documents.retention.disposal.papers import (
    Table,
    certificate_table,
    dates_in_full,
    list_table,
    spared_counts,
    spreadsheet,
)


@allow(ARCHIVISTS)
@require_safe
def listing(request: Request, pk: int) -> HttpResponseBase:
    batch = get_object_or_404(batches_for(request.user), pk=pk)
    if format := request.GET.get("format"):
        name = slugify(f"{_('Elimination list')} {batch.title} {batch.get_state_display()}".replace("/", " "))
        return table_response(name, *spreadsheet(batch), format)
    return _paper(request, "list", batch, list_table(batch))


@allow(ARCHIVISTS)
@require_safe
def notice(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches_for(request.user), pk=pk, with_notice=True)
    return _paper(request, "notice", batch, list_table(batch))


@allow(ARCHIVISTS)
@require_safe
def certificate(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches_for(request.user), pk=pk, state=Batch.State.DONE)
    table = certificate_table(batch)
    if not table.rows:
        raise Http404
    return _paper(request, "certificate", batch, table, spared=spared_counts(batch))


def _paper(request: Request, name: str, batch: Batch, table: Table, **more: object) -> HttpResponse:
    context = {"batch": batch, "issuer": batch.issuer, "table": table, "dates": dates_in_full(batch), **more}
    return render(request, f"retention/disposal/paper_{name}.html", context)
