"""Views that select text on a page, export a template's values, and remove fields and rules."""

import uuid

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from core.access import EVERYONE, REVIEWERS, Request, allow
from core.errors import RefusedError
from core.exports import table_response
from core.web import showing_refusal
from documents.access import document_for
from documents.fields import editing
from documents.fields.models import Field, Rule
from documents.fields.reports import EXPORTED, SHEETS, tabled_documents, value_table
from documents.fields.searching import Selection, read_pages, selected_place
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.storage.positions import page_words
from models_registry.classes import class_by_id


@allow(REVIEWERS)
@require_safe
def select(request: Request, pk: uuid.UUID) -> HttpResponse:
    """The text under a click or a dragged box, and its box in fractions of the page."""
    document, selection = document_for(request.user, pk), selection_in(request.GET)
    try:
        place = selected_place(document, selection) if selection else None
        if place is None and selection and (failure := _failure(document, selection.page)):
            raise failure
    except RefusedError as error:
        return JsonResponse({"message": error.message}, status=error.status)
    if place is None or not place.printed:
        return JsonResponse({"message": _("There is no text there. Select again, or type the value.")})
    page = page_words(document, place.page)
    sizes = (page.width, page.height) * 2
    shares = [edge / size for edge, size in zip(place.box, sizes, strict=True)]
    return JsonResponse({"printed": place.printed, "box": shares})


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


def _failure(document: Document, page: int) -> RefusedError | None:
    return read_pages(document, [page]).failure() if 1 <= page <= document.page_count else None


def selection_in(data: QueryDict) -> Selection | None:
    """The selection in a request's `page` and `box`, or None if it has no valid one."""
    try:
        page, shares = int(data.get("page", "")), [float(edge) for edge in data.get("box", "").split()]
    except ValueError:
        return None
    is_box = len(shares) == 4 and all(0 <= edge <= 1 for edge in shares)
    return Selection(page, shares) if is_box and 0 < page < 10**9 else None
