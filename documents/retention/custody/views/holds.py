from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import ARCHIVISTS, Request, allow
from documents.retention.custody.holds import release_hold
from documents.retention.custody.models import Hold
from documents.views.common import showing_refusal


@allow(ARCHIVISTS)
@require_safe
def holds(request: Request) -> HttpResponse:
    rows = Hold.objects.select_related("placed_by", "released_by").annotate(documents=Count("held"))
    ordered = rows.order_by(F("released_at").desc(nulls_first=True), "-pk")
    page = Paginator(ordered, 50).get_page(request.GET.get("page"))
    return render(request, "retention/custody/holds.html", {"page": page})


@allow(ARCHIVISTS)
@require_POST
def release(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        release_hold(get_object_or_404(Hold, pk=pk), request.POST.get("reason", ""), by=request.user)
        messages.success(request, _("The hold is released."))
    return redirect("holds")
