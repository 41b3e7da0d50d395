"""The list of likely duplicates, two of them side by side, and the choice of key fields."""

import uuid

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import REVIEWERS, Request, allow
from core.errors import RefusedError
from core.paging import bounded_page
from core.web import showing_refusal, valid_ids, way_back
from documents.access import document_for, documents_for, visible
from documents.fields.desk.screen import label_of
from documents.fields.doctypes.models import DocumentType
from documents.fields.values import values_of
from documents.handover import duplicates
from documents.handover.assessing import assess
from documents.handover.keeping import catch_up
from documents.handover.listing import likely_duplicates
from documents.handover.models import Handed, Key, State
from documents.readers.models import Act
from documents.readers.recording import record_read

PAGE_SIZE = 25


@allow(REVIEWERS)
@require_safe
def list_duplicates(request: Request) -> HttpResponse:
    catch_up()
    marked = likely_duplicates(request.user).select_related("template_class", "standing__original")
    page = bounded_page(marked, PAGE_SIZE, request.GET.get("page"))
    return render(request, "handover/duplicates.html", {"page": page})


@allow(REVIEWERS)
@require_safe
def compare(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    finding = assess([pk]).get(pk)
    originals = finding.originals if finding and finding.state == State.DUPLICATE else []
    if (original := documents_for(request.user).filter(pk__in=originals[:1]).first()) is None:
        return redirect("document", pk)
    record_read(request, [pk, original.pk], Act.OPENED)
    ours, theirs = ({row.name: row.shown for row in values_of(one)} for one in (document, original))
    context = {
        "document": document,
        "original": original,
        "pair": [document, original],
        "others": documents_for(request.user).filter(pk__in=originals[1:]),
        "values": [(label_of(name), ours.get(name, ""), theirs.get(name, "")) for name in ours | theirs],
        "exported": visible(request.user, Handed.objects).filter(document=original).exists(),
    }
    return render(request, "handover/duplicate.html", context)


@allow(REVIEWERS)
@require_POST
def answer(request: Request, pk: uuid.UUID) -> HttpResponse:
    document, said = document_for(request.user, pk), request.POST.get("answer")
    seen = next(iter(valid_ids(request.POST.getlist("original"))), None)
    with showing_refusal(request):
        if said == "undo":
            duplicates.reopen_duplicate(document, by=request.user)
            return redirect("document", pk)
        if said not in ("copy", "different"):
            raise RefusedError("invalid_answer", _("Say whether it is a copy or a different document."))
        duplicates.settle_duplicate(document, is_copy=said == "copy", by=request.user, seen=seen)
        copy, different = (
            _("“%(name)s” is a copy, and will not be exported."),
            _("“%(name)s” is a different document."),
        )
        messages.success(request, (copy if said == "copy" else different) % {"name": document.filename})
        if back := way_back(request):
            return redirect(back)
        following = likely_duplicates(request.user).first()
        return redirect("duplicate", following.pk) if following else redirect("duplicates")
    return redirect("document", pk)


@allow(REVIEWERS)
@require_safe
def list_keys(request: Request) -> HttpResponse:
    page = Paginator(DocumentType.objects.prefetch_related("members"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    chosen = dict(Key.objects.filter(pk__in=[one.pk for one in page]).values_list("pk", "names"))
    rows = [
        (one, [(name, key in chosen.get(one.pk, ())) for key, name in duplicates.key_fields(one).items()])
        for one in page
    ]
    return render(request, "handover/keys.html", {"page": page, "rows": rows})


@allow(REVIEWERS)
@require_POST
def set_key(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        duplicates.set_key(
            get_object_or_404(DocumentType, pk=pk), request.POST.getlist("field"), by=request.user
        )
        messages.success(
            request, _("The key fields were saved. The type's documents are being compared again.")
        )
    return redirect("duplicate-keys")
