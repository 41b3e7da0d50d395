"""Many records at once, and the rules approved for templates."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.access import ARCHIVISTS, Request, allow
from documents.retention.decisions import confirm_records, withdraw_class_rule
from documents.retention.models import ClassRule
from documents.retention.views.forms import DecisionForm, RecordFilter
from documents.retention.views.queue import LAST_BATCH, take_last_batch
from documents.views.common import showing_refusal

PAGE_SIZE = 50


@allow(ARCHIVISTS)
@require_http_methods(["GET", "HEAD", "POST"])
def records(request: Request) -> HttpResponse:
    posted = {}
    if request.method == "POST":
        form = DecisionForm(request.POST)
        valid, posted = form.is_valid(), form.cleaned_data
        changing = request.POST.get("action") == "change"
        if not valid or (changing and not posted["choice"]):
            messages.error(request, str(form.errors.get("seen", [_("Find and choose a rule first.")])[0]))
        else:
            with showing_refusal(request):
                rule = posted["choice"] if changing else None
                batch = confirm_records(posted["seen"], rule, by=request.user, reason=posted["reason"])
                request.session[LAST_BATCH] = str(batch)
                return redirect(request.get_full_path())
    filters = RecordFilter(request.GET)
    context = {
        "form": filters,
        "page": Paginator(filters.records(), PAGE_SIZE).get_page(request.GET.get("page")),
        "selected": {seen.record_id for seen in posted.get("seen", [])},
        "rules": [posted["choice"]] if posted.get("choice") else [],
        "decided": take_last_batch(request),
    }
    return render(request, "retention/records.html", context)


@allow(ARCHIVISTS)
@require_safe
def class_rules(request: Request) -> HttpResponse:
    approvals = ClassRule.objects.select_related("template_class", "rule__edition", "approved_by")
    return render(
        request, "retention/class_rules.html", {"approvals": approvals.order_by("template_class__path")}
    )


@allow(ARCHIVISTS)
@require_POST
def withdraw(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        withdraw_class_rule(get_object_or_404(ClassRule, pk=pk), by=request.user)
        messages.success(
            request, _("The approval was withdrawn. The records that it covered are back in the queue.")
        )
    return redirect("class-rules")
