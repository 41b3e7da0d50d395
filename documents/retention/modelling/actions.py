"""What the buttons on the models' pages do."""

from django.contrib import messages
from django.db import transaction
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.access import ADMINS, Request, allow
from core.web import showing_refusal
from documents.retention.jobs import refresh_suggestions
from documents.retention.modelling import jobs
from documents.retention.modelling.comparison import COMPARISON, ComparisonOptions
from documents.retention.modelling.forms import SettingsForm, TrainingForm
from documents.retention.modelling.loop import LOOP
from models_registry import versions
from models_registry.models import ModelVersion
from models_registry.text.settings import Settings


@allow(ADMINS)
@require_POST
def train(request: Request) -> HttpResponse:
    if _accepted(request, form := TrainingForm(request.POST)):
        with showing_refusal(request):
            jobs.start_training(Settings(**form.cleaned_data), by=request.user)
    return redirect("models")


@allow(ADMINS)
@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        jobs.cancel_training(get_object_or_404(ModelVersion, pk=pk), by=request.user)
        messages.success(request, _("The training was cancelled."))
    return redirect("models")


@allow(ADMINS)
@require_POST
def promote(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request), transaction.atomic():
        versions.promote(get_object_or_404(ModelVersion, pk=pk), by=request.user)
        refresh_suggestions()
        messages.success(request, _("Version %(id)d is live.") % {"id": pk})
    return redirect("models")


@allow(ADMINS)
@require_POST
def roll_back(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request), transaction.atomic():
        restored = versions.roll_back(get_object_or_404(ModelVersion, pk=pk), by=request.user)
        refresh_suggestions()
        messages.success(request, _("Version %(id)d is live.") % {"id": restored.pk})
    return redirect("models")


@allow(ADMINS)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    with showing_refusal(request):
        versions.delete_version(get_object_or_404(ModelVersion, pk=pk), by=request.user)
        messages.success(request, _("Version %(id)d was deleted.") % {"id": pk})
    return redirect("models")


@allow(ADMINS)
@require_POST
def change_settings(request: Request) -> HttpResponse:
    if _accepted(request, form := SettingsForm(request.POST)):
        with transaction.atomic():
            if versions.change_settings(**form.cleaned_data, by=request.user):
                refresh_suggestions()
        messages.success(request, _("The settings were saved."))
    return redirect("models")


@allow(ADMINS)
@require_POST
def compare(request: Request) -> HttpResponse:
    trained = ModelVersion.objects.filter(state=versions.State.DONE).order_by("pk")
    chosen = [pk for pk in trained.values_list("pk", flat=True) if str(pk) in request.POST.getlist("version")]
    if len(chosen) != 2:
        messages.error(request, _("Tick two trained versions to compare them."))
        return redirect("models")
    options: ComparisonOptions = {"versions": chosen, "cautious": versions.model_state().cautious}
    return redirect(COMPARISON.url(COMPARISON.start(options, by=request.user)))


@allow(ADMINS)
@require_POST
def replay(request: Request) -> HttpResponse:
    return redirect(f"{LOOP.url(LOOP.start(by=request.user))}#loop")


def _accepted(request: Request, form: Form) -> bool:
    for field in form:
        for error in field.errors:
            messages.error(request, f"{field.label}: {error}")
    return form.is_valid()
