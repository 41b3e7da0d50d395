"""The page of saved views, and the forms that save and change them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import EVERYONE, Request, allow
from core.web import showing_refusal
from documents.fields.columns import saving
from documents.fields.columns.counts import counted
from documents.fields.columns.models import SavedView, views_for
from documents.fields.columns.showing import chips

PAGE_SIZE = 20


@allow(EVERYONE)
@require_safe
def saved_views(request: Request) -> HttpResponse:
    views = views_for(request.user).select_related("owner")
    page = Paginator(views, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [
        (one, chips(one.asked), one.view.is_managed_by(request.user)) for one in counted(page, request.user)
    ]
    return render(request, "columns/views.html", {"page": page, "rows": rows})


@allow(EVERYONE)
@require_POST
def save(request: Request) -> HttpResponse:
    """Save a new view of the list whose parameters are in the address."""
    with showing_refusal(request):
        name, shared = request.POST.get("name", ""), "shared" in request.POST
        view = saving.create_view(name, request.GET, shared=shared, by=request.user)
        messages.success(request, _("The view was saved."))
        return redirect(view)
    return redirect(reverse("documents", query=request.GET))


@allow(EVERYONE)
@require_POST
def update(request: Request, pk: int) -> HttpResponse:
    view = get_object_or_404(views_for(request.user), pk=pk)
    with showing_refusal(request):
        saving.update_view(view, request.GET, by=request.user)
        messages.success(request, _("The view was saved."))
        return redirect(view)
    return redirect(reverse("documents", query=request.GET))


@allow(EVERYONE)
@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    view = get_object_or_404(views_for(request.user), pk=pk)
    with showing_refusal(request):
        saving.rename_view(
            view, request.POST.get("name", ""), shared="shared" in request.POST, by=request.user
        )
        messages.success(request, _("The view was saved."))
    return redirect("saved-views")


@allow(EVERYONE)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    """Delete a view. An administrator may delete anyone's, since its name or filters may name a person."""
    view = get_object_or_404(SavedView.objects if request.user.is_admin else views_for(request.user), pk=pk)
    with showing_refusal(request):
        saving.delete_view(view, by=request.user)
        messages.success(request, _("The view was deleted. Its documents stay as they are."))
    return redirect("saved-views")
