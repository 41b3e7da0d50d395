"""The list of batches, one batch, and the organisation's details."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import ARCHIVISTS, Request, allow
from core.models import Job, Unit, User
from core.outages import DATABASE, STORAGE
from core.paging import bounded_page
from documents.access import documents_for, visible
from documents.deletion.examples import last_examples
from documents.figures import counted_apart
from documents.models import Document
from documents.retention.custody.models import Custody
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.checking import objected_before, split_dossiers, why_spared
from documents.retention.disposal.drafts import free_and_due
from documents.retention.disposal.execution import job_of
from documents.retention.disposal.models import Batch, Item, Organisation, Spared, batches_for
from documents.retention.disposal.organisation import OrganisationForm, save_organisation
from documents.retention.disposal.papers import list_table
from documents.retention.models import Rule
from documents.retention.views.common import for_every_unit

PAGE_SIZE = 50
DOSSIERS_NAMED = 10


@allow(ARCHIVISTS)
@require_safe
def batches(request: Request) -> HttpResponse:
    listed = batches_for(request.user).select_related("drafted_by", "approved_by").order_by("-pk")
    page = bounded_page(listed, PAGE_SIZE, request.GET.get("page"))
    items = Item.objects.filter(batch__in=list(page)).values_list("batch")
    sizes = {
        pk: rest
        for pk, *rest in items.annotate(Count("pk"), gone=Count("pk", filter=Q(state=Item.State.ELIMINATED)))
    }
    for batch in page:
        batch.records, batch.gone = sizes.get(batch.pk, (0, 0))
    counted = _free.read(request.user)
    due = counted.value or {"records": 0, "rules": [], "units": []}
    context = {
        "page": page,
        "counted": counted,
        "due": due["records"],
        "rules": Rule.objects.filter(pk__in=due["rules"]),
        "units": Unit.objects.filter(pk__in=due["units"]).order_by("name").values_list("name", flat=True),
        "issuer": Organisation.current(),
    }
    return render(request, "retention/disposal/batches.html", context)


@allow(ARCHIVISTS)
@require_safe
def batch_page(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches_for(request.user), pk=pk)
    items = list(batch.items.select_related("line").order_by("pk"))
    listed = [item for item in items if item.state == Item.State.LISTED]
    reasons = why_spared(batch, listed) if batch.is_open else {}
    going = [item.document_id for item in listed if item.document_id not in reasons]
    reasons |= {item.document_id: Spared(item.spared) for item in items if item.spared}
    objected = objected_before(batch) if batch.is_open else set()
    items.sort(key=lambda item: (item.document_id not in reasons, item.document_id not in objected))
    page = Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))
    documents = (
        documents_for(request.user).select_related("custody").in_bulk([item.document_id for item in page])
    )
    context = {
        "batch": batch,
        "table": list_table(batch),
        "page": page,
        "records": [(item, documents.get(item.document_id), reasons.get(item.document_id)) for item in page],
        "staying": sorted(Counter(reasons.values()).items()),
        "objected": objected,
        "going": len(going),
        "gone": sum(item.state == Item.State.ELIMINATED for item in items),
        "selectable": batch.state in (Batch.State.DRAFT, Batch.State.APPROVED),
    }
    if batch.is_open:
        context |= _split(request, batch)
    if batch.state == Batch.State.SUBMITTED:
        context |= _approval(request, batch)
    elif batch.state == Batch.State.APPROVED:
        context |= {"offers": last_examples(going, request.user), "today": timezone.localdate()}
    elif batch.state == Batch.State.EXECUTING:
        context |= _progress(batch)
    return render(request, "retention/disposal/batch.html", context)


@allow(ARCHIVISTS)
@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches_for(request.user), pk=pk)
    if batch.state != Batch.State.EXECUTING:
        return HttpResponseClientRefresh()
    return render(request, "retention/disposal/_executing.html", {"batch": batch, **_progress(batch)})


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
@for_every_unit
def organisation(request: Request) -> HttpResponse:
    form = OrganisationForm(request.POST or None, instance=Organisation.current())
    if form.is_valid():
        save_organisation(form, by=request.user)
        messages.success(request, _("The organisation's details are saved."))
        return redirect("disposal")
    return render(request, "retention/disposal/organisation.html", {"form": form})


@counted_apart
def _free(viewer: User) -> dict[str, Any]:
    """How many records a new batch could take, and their rules and units."""
    groups = list(visible(viewer, free_and_due()).values_list("record__rule", "unit").annotate(Count("pk")))
    units = Unit.objects.filter(name__in={unit for _rule, unit, _count in groups})
    return {
        "records": sum(count for _rule, _unit, count in groups),
        "rules": list({rule for rule, _unit, _count in groups}),
        "units": list(units.values_list("pk", flat=True)),
    }


def _split(request: Request, batch: Batch) -> dict[str, Any]:
    split = split_dossiers(batch, request.user)
    keys = [key for key, _outside in split[:DOSSIERS_NAMED]]
    named = visible(request.user, Custody.objects).filter(dossier__in=keys)
    numbers = dict(named.values_list("dossier", "dossier_number"))
    return {"split": split.count(), "split_numbers": sorted(numbers.values())}


def _approval(request: Request, batch: Batch) -> dict[str, Any]:
    if batch.preparers.filter(pk=request.user.pk).exists():
        return {}
    points = notes_to_acknowledge(batch)
    overrides = {pk: found for point in points.values() for pk, found in point.overrides.items()}
    setters = {custody.pk for found in overrides.values() for custody in found}
    documents = visible(request.user, Document.with_binned).in_bulk({*overrides, *setters})
    return {
        "may_approve": True,
        "points": points.items(),
        "overrides": [(document, overrides[pk]) for pk, document in documents.items() if pk in overrides],
        "own": documents,
    }


def _progress(batch: Batch) -> dict[str, Any]:
    job, total = job_of(batch), batch.items.count()
    stopped = job is None or job.state == Job.State.FAILED
    waits = job is not None and job.error in (DATABASE, STORAGE)
    checked = total - batch.listed().count()
    return {"job": job, "stopped": stopped, "waits": waits, "total": total, "checked": checked}
