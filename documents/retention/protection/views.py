"""The questions, grouped by what they ask, and the page that answers one group."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_safe

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.web import showing_refusal, valid_ids
from documents.access import visible
from documents.retention.models import Rule
from documents.retention.protection import answering
from documents.retention.protection.answering import Matter
from documents.retention.protection.models import Cause, Question
from documents.retention.protection.questions import open_questions
from documents.search.selection import shown_at

PAGE_SIZE = answering.MOST_ONE_BY_ONE


class MatterForm(forms.Form):
    cause = forms.TypedChoiceField(choices=Cause.choices, coerce=Cause)
    held = forms.ModelChoiceField(Rule.objects.all(), required=False)
    rule = forms.ModelChoiceField(Rule.objects.all(), required=False)
    document = forms.UUIDField(required=False)


@allow(ARCHIVISTS)
@require_safe
def questions(request: Request) -> HttpResponse:
    matters = answering.matters(visible(request.user, open_questions()))
    page = Paginator(matters, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "retention/protection/questions.html", {"page": page})


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def matter(request: Request) -> HttpResponse:
    form = MatterForm(request.GET)
    if not form.is_valid():
        raise Http404
    document = form.cleaned_data.pop("document")
    shown = Matter(**form.cleaned_data)
    asked = visible(request.user, shown.questions())
    asked = asked.filter(document=document) if document else asked
    if request.method == "POST":
        with showing_refusal(request):
            _answer(request, shown, asked)
            return redirect(request.get_full_path() if asked.exists() else "questions")
    now = timezone.now()
    rows = asked.select_related("document__template_class", "document__custody", "document__binned_by")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    if not page.paginator.count:
        messages.info(request, _("That question has been answered, or no longer arises."))
        return redirect("questions")
    one_by_one = shown.cause in answering.ONE_BY_ONE
    rehearsed = asked.filter(pk__in=[question.pk for question in page]) if one_by_one else asked
    context = {
        "matter": shown,
        "page": page,
        "shown_at": now.isoformat(),
        "several_pages": page.has_other_pages() and not one_by_one,
        "most_rehearsed": answering.MOST_REHEARSED,
        "ticked": valid_ids(request.POST.getlist("id")) if request.method == "POST" else None,
    }
    try:
        context["impact"] = answering.effect_of_accepting(shown, rehearsed, request.user)
    except RefusedError as refusal:
        context["obstacle"] = refusal.message
    return render(request, "retention/protection/matter.html", context)


def _answer(request: Request, shown: Matter, asked: QuerySet[Question]) -> None:
    posted, seen = request.POST, shown_at(request)
    if seen is None or posted.get("answer") not in ("keep", "accept"):
        raise RefusedError("incomplete", _("The form was incomplete. Select the documents again."))
    if not posted.get("all"):
        if not (ids := valid_ids(posted.getlist("id")[:PAGE_SIZE])):
            raise RefusedError("nothing_selected", _("Select at least one record."))
        asked = asked.filter(document__in=ids)
    accept, reason = posted["answer"] == "accept", posted.get("reason", "")
    among = asked.filter(asked_at__lte=seen)  # What came while the page was open was not part of the choice.
    count = answering.answer_questions(shown, among, accept=accept, reason=reason, by=request.user)
    if accept:
        text = ngettext("The change was made for %d record.", "The change was made for %d records.", count)
    else:
        text = ngettext("%d record keeps its protection.", "%d records keep their protection.", count)
    messages.success(request, text % count)
