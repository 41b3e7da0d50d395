"""Watching, retrying and cancelling a report's run."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core.access import ADMINS, Request, allow
from documents.runs import REPORTS, UNFINISHED, cancel_run, retry_run
from models_registry.models import Evaluation


@allow(ADMINS)
@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    run = Evaluation.objects.filter(pk=pk, state__in=UNFINISHED).first()
    return render(request, "reports/_progress.html", {"run": run}) if run else HttpResponseClientRefresh()


@allow(ADMINS)
@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Evaluation, pk=pk, kind__in=REPORTS)
    retry_run(run)
    return redirect(REPORTS[run.kind].url(run))


@allow(ADMINS)
@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Evaluation, pk=pk, kind__in=REPORTS)
    cancel_run(run)
    return redirect(REPORTS[run.kind].page)
