from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.access import ARCHIVISTS, Request, allow
from documents.retention.models import Tally
from documents.retention.schedule.previews import tallied
from documents.retention.views.common import for_every_unit


@allow(ARCHIVISTS)
@require_safe
@for_every_unit
def progress(request: Request, pk: int) -> HttpResponseBase:
    tally = Tally.objects.filter(pk=pk).first()
    return render(request, "retention/schedule/_count.html", {"preview": tally and tallied(tally)})
