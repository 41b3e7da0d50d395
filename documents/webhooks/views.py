"""Administrators set the targets and watch their deliveries."""

import uuid

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from core.access import ADMINS, Request, allow
from core.errors import RefusedError
from core.models import Job
from core.paging import bounded_page
from core.web import showing_refusal
from documents.webhooks import targets
from documents.webhooks.health import all_webhooks, health_of
from documents.webhooks.jobs import State, jobs_of
from documents.webhooks.models import LONGEST_URL, Event, WebhookTarget

PAGE_SIZE = 25


class TargetForm(forms.Form):
    url = forms.CharField(
        label=gettext_lazy("Address"),
        max_length=LONGEST_URL,
        widget=forms.URLInput({"placeholder": "https://example.com/hook", "size": 60}),
    )
    events = forms.MultipleChoiceField(
        label=gettext_lazy("Events"),
        choices=Event.choices,
        initial=Event.values,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def list_targets(request: Request) -> HttpResponse:
    form = TargetForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _page(request, targets.add_target(**form.cleaned_data, by=request.user), reveal=True)
        except RefusedError as refusal:
            form.add_error(None, refusal.message)
    return render(request, "webhooks/targets.html", {"form": form, "targets": all_webhooks()})


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def show_target(request: Request, pk: int) -> HttpResponse:
    target = get_object_or_404(WebhookTarget, pk=pk)
    form = TargetForm(request.POST) if request.method == "POST" else None
    if form and form.is_valid():
        try:
            targets.change_target(target, **form.cleaned_data, by=request.user)
            messages.success(request, _("The webhook was saved."))
            return redirect("webhook", pk)
        except RefusedError as refusal:
            form.add_error(None, refusal.message)
    return _page(request, target, form)


@allow(ADMINS)
@require_POST
@never_cache
def act(request: Request, pk: int) -> HttpResponse:
    target, by = get_object_or_404(WebhookTarget, pk=pk), request.user
    with showing_refusal(request):
        match request.POST.get("action"):
            case "test":
                targets.send_test(target)
            case "send":
                count = targets.send_waiting(target)
                messages.success(request, _("Deliveries queued again: %(count)d.") % {"count": count})
            case "pause":
                targets.pause_target(target, by=by)
            case "resume":
                targets.resume_target(target, by=by)
            case "secret":
                targets.replace_secret(target, by=by)
                return _page(request, target, reveal=True)
            case "remove":
                targets.remove_target(target, by=by)
                messages.success(request, _("The webhook was removed."))
                return redirect("webhooks")
    return redirect("webhook", pk)


@allow(ADMINS)
@require_POST
def retry(request: Request, pk: int, delivery: uuid.UUID | None = None) -> HttpResponse:
    with showing_refusal(request):
        count = targets.retry_deliveries(get_object_or_404(WebhookTarget, pk=pk), delivery)
        messages.success(request, _("Deliveries queued again: %(count)d.") % {"count": count})
    return redirect("webhook", pk)


def _page(
    request: Request, target: WebhookTarget, form: TargetForm | None = None, *, reveal: bool = False
) -> HttpResponse:
    """Render a target's page.

    A new secret is shown only in the answer to its POST, so no address shows it.
    """
    shown = target.deliveries.filter(**{"state": State.FAILED} if request.GET.get("failed") else {})
    due = jobs_of(target).filter(not_before__lte=timezone.now()).exclude(state=Job.State.FAILED)
    page = bounded_page(shown.order_by("-created_at"), PAGE_SIZE, request.GET.get("page"))
    context = {
        "target": target,
        "form": form or TargetForm(initial={"url": target.url, "events": target.events}),
        "secret": target.secret if reveal else None,
        "page": page,
        "health": health_of(target),
        "sending": due.exists(),
    }
    return render(request, "webhooks/target.html", context)
