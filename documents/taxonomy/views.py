"""A template's page, and the pages that rename, move, merge, archive and divide it."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal
from documents.access import documents_for, visible
from documents.listing import find_documents, tally
from documents.runs import UNFINISHED
from documents.taxonomy import editing
from documents.taxonomy.clustering import GRAINS
from documents.taxonomy.dividing import divide_class, start_division
from documents.taxonomy.jobs import DIVISION
from documents.taxonomy.proposals import members
from models_registry.classes import class_by_id, within
from models_registry.models import Example, TemplateClass

SHEET = 8
MOST_GROUPS = 100


def _find(pk: object) -> TemplateClass:
    text = str(pk)
    if text.isdecimal() and len(text) < 18 and (node := class_by_id(int(text))):
        return node
    raise Http404


def _changed(pk: int) -> TemplateClass:
    """Fetch a class to be changed. A merged one is 404, or a stale page would change its successor."""
    return get_object_or_404(TemplateClass, pk=pk)


def _offer_merge(request: Request, node: TemplateClass, clash: editing.ClashError) -> HttpResponse:
    messages.warning(request, clash.message)
    return redirect(f"{reverse('class-merge', args=[node.pk])}?to={clash.other.pk}")


@allow(EVERYONE)
@require_safe
def page(request: Request, pk: int) -> HttpResponse:
    node = _find(pk)
    if node.pk != pk:
        return redirect("class", node.pk)
    documents = visible(request.user, find_documents({"template": node}))
    context = {
        "node": node,
        "above": editing.lineage(node.parent)[::-1],
        "count": tally(documents),
        "latest": documents[:SHEET],
        "examples": Example.objects.filter(within(node)).count(),
        "divisible": visible(request.user, members(node.pk)).order_by()[:2].count() > 1,
        "aliases": sorted(set(node.aliases.values_list("path", flat=True)) - {"", node.path}),
        "others": TemplateClass.objects.filter(archived=False).exclude(pk__in=editing.subtree(node)),
    }
    return render(request, "taxonomy/class.html", context)


@allow(REVIEWERS)
@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    node = _changed(pk)
    with showing_refusal(request):
        try:
            editing.rename_class(node, request.POST.get("name", ""), by=request.user)
        except editing.ClashError as clash:
            return _offer_merge(request, node, clash)
        messages.success(request, _("Renamed. The old path still leads here."))
    return redirect("class", pk)


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
def move(request: Request, pk: int) -> HttpResponse:
    node, to = _changed(pk), request.GET.get("to")
    parent = _find(to) if to else None
    with showing_refusal(request):
        try:
            if request.method == "GET":
                editing.check_move(node, parent)
                fates = list(editing.fates(node, editing.lineage(parent)))
                return render(request, "taxonomy/confirm.html", {"node": node, "to": parent, "fates": fates})
            editing.move_class(node, parent, by=request.user)
        except editing.ClashError as clash:
            return _offer_merge(request, node, clash)
        messages.success(request, _("Moved. The old path still leads here."))
    return redirect("class", pk)


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
def merge(request: Request, pk: int) -> HttpResponse:
    node, target = _changed(pk), _find(request.GET.get("to"))
    with showing_refusal(request):
        if request.method == "GET":
            editing.check_merge(node, target)
            context = {
                "node": node,
                "to": target,
                "merging": True,
                "fates": list(editing.fates(node, [], target)),
                "sides": [
                    (side, visible(request.user, find_documents({"template": side}))[:4])
                    for side in (node, target)
                ],
            }
            return render(request, "taxonomy/confirm.html", context)
        editing.merge_class(node, target, by=request.user)
        messages.success(request, _("Merged. The old path now leads here."))
    return redirect("class", pk)


@allow(REVIEWERS)
@require_POST
def archive(request: Request, pk: int) -> HttpResponse:
    change = editing.restore_class if "restore" in request.POST else editing.archive_class
    with showing_refusal(request):
        change(_changed(pk), by=request.user)
    return redirect("class", pk)


@allow(REVIEWERS)
@require_POST
def propose(request: Request, pk: int) -> HttpResponse:
    grain = request.POST.get("grain", "")
    with showing_refusal(request):
        run = start_division(_changed(pk), grain if grain in GRAINS else "normal", by=request.user)
        return redirect("class-divide", pk, run.pk)
    return redirect("class", pk)


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
def divide(request: Request, pk: int, run_id: int) -> HttpResponse:
    runs = (
        DIVISION.runs().filter(options__viewer=request.user.pk)
        if request.user.is_confined
        else DIVISION.runs()
    )
    node, run = _changed(pk), get_object_or_404(runs, pk=run_id, options__class=pk)
    if request.htmx:
        if run.state in UNFINISHED:
            return render(request, "taxonomy/_progress.html", {"run": run})
        return HttpResponseClientRefresh()
    proposed = run.result["groups"] if run.result else []
    groups = [(request.POST.get(f"name-{n}", ""), ids) for n, ids in enumerate(proposed[:MOST_GROUPS])]
    if request.method == "POST":
        left_out = set(request.POST.getlist("leave"))
        try:
            kept = [(name, [one for one in ids if one not in left_out]) for name, ids in groups]
            divide_class(node, kept, by=request.user)
        except RefusedError as error:
            messages.error(request, error.message)  # The page is shown again with the names as typed.
        else:
            messages.success(request, _("Divided. The new templates are inside this one."))
            return redirect("class", pk)
    shown = {
        str(d.pk): d
        for d in documents_for(request.user).filter(pk__in=[i for _n, g in groups for i in _sheet(g)])
    }
    context = {
        "node": node,
        "run": run,
        "groups": [(name, len(ids), [shown[i] for i in _sheet(ids) if i in shown]) for name, ids in groups],
        "hidden": len(proposed) - len(groups),
        "left_out": request.POST.getlist("leave"),
    }
    return render(request, "taxonomy/divide.html", context)


def _sheet(ids: list[str]) -> list[str]:
    """Pick a group's most and least typical documents to show, since a misfit would be among the last."""
    return ids if len(ids) <= SHEET else ids[: SHEET // 2] + ids[-SHEET // 2 :]
