"""The queue of documents, and what is done on a document's values screen."""

import uuid

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from core.access import ADMINS, REVIEWERS, Request, allow
from core.errors import RefusedError
from core.paging import bounded_page
from core.web import showing_refusal, valid_ids, way_back
from documents.access import document_for, documents_for, visible
from documents.fields.answers import Answer, absent_answer, own_field, picked_answer, typed_answer
from documents.fields.desk import approving, sampling, weighing
from documents.fields.desk.oversight import OversightForm, set_oversight
from documents.fields.desk.queue import claim_next, entries, is_doubted, queued_documents
from documents.fields.desk.screen import rows_of
from documents.fields.desk.showing import screen_of
from documents.fields.models import Lesson, oversight
from documents.fields.pages import selection_in
from documents.fields.teaching import stale
from documents.fields.undoing import undo_lesson
from documents.fields.values import flagged_values
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read

PAGE_SIZE = 50


@allow(REVIEWERS)
@require_safe
def queue(request: Request) -> HttpResponse:
    documents = queued_documents(request.user).select_related("template_class")
    page = bounded_page(documents, PAGE_SIZE, request.GET.get("page"))
    lessons = weighing.waiting_lessons(request.user).exclude(state=Lesson.State.WEIGHING)
    context = {"page": page, "entries": entries(list(page)), "lessons": lessons[:PAGE_SIZE]}
    return render(request, "fields/queue.html", context)


@allow(REVIEWERS)
@require_GET
def next_document(request: Request) -> HttpResponse:
    after = documents_for(request.user).filter(pk__in=valid_ids(request.GET.getlist("after"))).first()
    return redirect(_address(claim_next(request.user, after)))


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("value")
def values(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Save one value if it was posted, and draw the parts of the screen that change."""
    document, said = document_for(request.user, pk), {}
    if request.method == "POST":
        try:
            answer = _row_answer(document, request.POST)
            approving.answer_row(answer, request.POST.get("seen", ""), by=request.user)
            said = {"notice": answer.notice, "alone": not answer.teaches}
        except RefusedError as error:
            said = {"error": error}
        said["name"] = request.POST.get("name", "")
    context = {"document": document, "screen": screen_of(request, document), "said": said}
    return render(request, "fields/_changing.html", context)


@allow(REVIEWERS)
@require_POST
def approve(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = document_for(request.user, pk)
    with showing_refusal(request):
        approving.approve(document, request.POST.getlist("seen"), by=request.user)
        if not is_doubted(document):
            return redirect(_address(claim_next(request.user, document), approved=str(pk)))
        messages.warning(request, _("The values were approved, but something else here needs a look."))
    return redirect("document", pk)


@allow(REVIEWERS)
@require_POST
@sensitive_post_parameters("value")
def teach(request: Request, pk: uuid.UUID) -> HttpResponse:
    """Take the form that teaches a field by its name and type. The field may be new."""
    document, address = document_for(request.user, pk), reverse("document", args=[pk])
    try:
        answer = _named_answer(document, request.POST)
        weighing.give_answer(answer, by=request.user)
        _report(request, answer)
        if request.POST.get("queue"):
            row = visible(request.user, flagged_values()).first()
            address = _address(row.document, field=row.name) if row else _address(None)
    except RefusedError as error:
        if request.htmx:  # The form stays as it was filled in.
            return render(request, "fields/_refusal.html", {"error": error})
        messages.error(request, error.message)
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)


@allow(REVIEWERS)
@require_http_methods(["GET", "POST"])
def lesson(request: Request, pk: uuid.UUID, number: int) -> HttpResponse:
    """Show all that a waiting lesson would change, or confirm, decline or undo a lesson."""
    shown = get_object_or_404(document_for(request.user, pk).field_lessons, pk=number)
    if request.method == "POST":
        with showing_refusal(request):
            _settle(request, shown)
        return redirect(way_back(request) or reverse("document", args=[pk]))
    if shown.state not in (Lesson.State.ASKING, Lesson.State.UNWEIGHED):
        return redirect("document", pk)
    page = Paginator(weighing.changes_of(shown, request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    record_read(request, [change.document_id for change in page], Act.OPENED)
    return render(request, "fields/lesson.html", {"lesson": shown, "page": page})


@allow(ADMINS)
@require_http_methods(["GET", "POST"])
def checks(request: Request) -> HttpResponse:
    now = oversight()
    initial = {"threshold": f"{now.threshold * 100:g}", "share": f"{now.checked_share * 100:g}"}
    form = OversightForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        threshold, share = (float(form.cleaned_data[name] / 100) for name in ("threshold", "share"))
        set_oversight(threshold, share, by=request.user)
        messages.success(request, _("The settings were saved."))
        return redirect("value-checks")
    context = {
        "form": form,
        "overall": sampling.outcome(request.user),
        "templates": sampling.outcomes(request.user),
        "waiting": sampling.open_checks(request.user).count(),
    }
    return render(request, "fields/checks.html", context)


def _address(document: Document | None, **query: str) -> str:
    """The address of a document or, with none, of the queue."""
    if document is None:
        return reverse("field-queue", query=query)
    return reverse("document", args=[document.pk], query=query)


def _row_answer(document: Document, data: QueryDict) -> Answer:
    field, alone, typed = own_field(document, data.get("name", "")), "alone" in data, data.get("value", "")
    if mark := data.get("candidate"):
        offered = (one for row in rows_of(document) if row.field == field for one in row.candidates)
        if candidate := next((one for one in offered if one.mark == mark), None):
            return picked_answer(document, field, candidate.columns, alone=alone)
        raise stale()
    if "absent" in data or not typed.strip():
        return absent_answer(document, field.name, alone=alone)
    return _typed(document, field.name, field.type, data)


def _named_answer(document: Document, data: QueryDict) -> Answer:
    if "absent" in data:
        return absent_answer(document, data.get("name", ""), alone="alone" in data)
    return _typed(document, data.get("name", ""), data.get("type", ""), data, as_shown=False)


def _typed(document: Document, name: str, type: str, data: QueryDict, as_shown: bool = True) -> Answer:
    return typed_answer(
        document,
        name,
        type,
        data.get("value", ""),
        convention=data.get("convention", ""),
        selection=selection_in(data),
        alone="alone" in data,
        as_shown=as_shown,
    )


def _report(request: Request, answer: Answer) -> None:
    if not answer.columns["value"]:
        messages.success(request, _("The field was marked as absent from this document."))
    elif not answer.teaches:
        level = messages.WARNING if answer.notice else messages.SUCCESS
        messages.add_message(request, level, f"{_('Saved for this document only.')} {answer.notice}")
    elif answer.notice:
        messages.warning(request, answer.notice)
    else:
        messages.success(
            request, _("The value was saved. This template's other documents get theirs shortly.")
        )


def _settle(request: Request, lesson: Lesson) -> None:
    match request.POST.get("act"):
        case "undo":
            undo_lesson(lesson, by=request.user)
            messages.success(request, _("The lesson was undone."))
        case "alone":
            weighing.decline_lesson(lesson, by=request.user)
            messages.success(request, _("The answer stays with its document, and no other changes."))
        case "teach" if weighing.confirm_lesson(lesson, by=request.user):
            messages.success(request, _("The lesson was taught. The other documents are being read again."))
        case "teach":
            message = _("The field has learned more meanwhile, so the effect is being worked out again.")
            messages.warning(request, message)
        case _:
            raise RefusedError("invalid_answer", _("Choose one of the answers."))
