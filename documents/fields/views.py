import uuid

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.errors import RefusedError
from core.exports import table_response
from core.web import showing_refusal
from documents.access import document_for, visible
from documents.fields import editing
from documents.fields.models import Field, Rule
from documents.fields.reports import EXPORTED, SHEETS, tabled_documents, value_table
from documents.fields.teaching import Selection, mark_absent, selected_place, teach_field
from documents.fields.values import flagged_values
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.storage.positions import page_words
from models_registry.classes import class_by_id

PAGE_SIZE = 50


@allow(REVIEWERS)
@require_safe
def queue(request: Request) -> HttpResponse:
    rows = visible(request.user, flagged_values()).select_related("document__template_class")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "fields/queue.html", {"page": page})


@allow(REVIEWERS)
@require_safe
def select(request: Request, pk: uuid.UUID) -> HttpResponse:
    """The text under a click or a dragged box, and its box in fractions of the page."""
    document, selection = document_for(request.user, pk), _selection(request.GET)
    try:
        place = selected_place(document, selection) if selection else None
    except RefusedError as error:
        return JsonResponse({"message": error.message}, status=error.status)
    if place is None or not place.printed:
        return JsonResponse({"message": _("There is no text there. Select again, or type the value.")})
    page = page_words(document, place.page)
    sizes = (page.width, page.height) * 2
    shares = [edge / size for edge, size in zip(place.box, sizes, strict=True)]
    return JsonResponse({"printed": place.printed, "box": shares})


@allow(REVIEWERS)
@require_POST
@sensitive_post_parameters("value")
def teach(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    address = reverse("document", args=[pk])
    try:
        _answer(request, document)
        address = _next_question(request) if request.POST.get("queue") else address
    except RefusedError as error:
        if request.htmx:  # The form stays as it was filled in.
            return render(request, "fields/_refusal.html", {"error": error})
        messages.error(request, error.message)
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)


@allow(EVERYONE)
@require_safe
def export(request: Request, pk: int) -> HttpResponseBase:
    if not (node := class_by_id(pk)):
        raise Http404
    format = request.GET.get("format", "csv")
    more = (sheet for sheets in SHEETS for sheet in sheets(node, request.user))
    response = table_response(node.path, *value_table(node, request.user), format, more)
    record_read(request, tabled_documents(node, request.user), Act.EXPORTED)
    EXPORTED.record(request.user, node.pk, template=node.path, format=format)
    return response


@allow(REVIEWERS)
@require_POST
def remove_field(request: Request, pk: int) -> HttpResponse:
    field = get_object_or_404(Field, pk=pk)
    with showing_refusal(request):
        editing.remove_field(field, by=request.user)
        messages.success(request, _("The field was removed."))
    return redirect("class", field.template_class_id)


@allow(REVIEWERS)
@require_POST
def remove_rule(request: Request, pk: int) -> HttpResponse:
    rule = get_object_or_404(Rule.objects.select_related("field"), pk=pk)
    editing.remove_rule(rule, by=request.user)
    messages.success(request, _("The rule was removed. The field's values are being extracted again."))
    return redirect("class", rule.field.template_class_id)


def _answer(request: Request, document: Document) -> None:
    name, type, value, convention = (request.POST.get(k, "") for k in ("name", "type", "value", "convention"))
    if "absent" in request.POST:
        mark_absent(document, name, by=request.user)
        messages.success(request, _("The field was marked as absent from this document."))
        return
    selection = _selection(request.POST)
    lesson = teach_field(
        document, name, type, value, by=request.user, convention=convention, selection=selection
    )
    if lesson.learned:
        messages.success(
            request, _("The value was saved. This template's other documents get theirs shortly.")
        )
    else:
        messages.warning(request, _("The value was saved, but no rule could be learned from it."))


def _next_question(request: Request) -> str:
    if not (row := visible(request.user, flagged_values()).first()):
        return reverse("field-queue")
    return f"{reverse('document', args=[row.document_id])}?{urlencode({'field': row.name})}"


def _selection(data: QueryDict) -> Selection | None:
    try:
        page, shares = int(data.get("page", "")), [float(edge) for edge in data.get("box", "").split()]
    except ValueError:
        return None
    return Selection(page, shares) if len(shares) == 4 and all(0 <= edge <= 1 for edge in shares) else None
