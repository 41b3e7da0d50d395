"""The operations page: administrators watch queues, workers and services, and retry what failed."""

import sqlite3
from importlib.metadata import version

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import connection
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.jobs import KINDS, WORKER_LOST, retry_job
from core.models import Job
from core.operations.heartbeats import live_workers, recent_workers
from core.operations.queues import queue_figures, retrying_jobs
from core.operations.services import check_services, free_bytes
from core.outages import DATABASE, STORAGE
from core.sqlite3.log import has_reset_bug

NEARLY_FULL_BYTES = 2**30
QUEUE_LABELS = {
    "read": gettext_lazy("Reading and matching"),
    "ocr": gettext_lazy("Text recognition"),
    "train": gettext_lazy("Training"),
    "notify": gettext_lazy("Webhooks and e-mail"),
}
ERRORS = {
    WORKER_LOST: gettext_lazy("Its worker stopped"),
    DATABASE: gettext_lazy("The database could not be used"),
    STORAGE: gettext_lazy("The storage was full or could not be used"),
}


@allow(ADMINS)
@require_safe
def list_jobs(request: Request) -> HttpResponse:
    failed = Job.objects.filter(state=Job.State.FAILED).order_by("-id")
    page = Paginator(failed, 50).get_page(request.GET.get("page"))
    context = {
        "queues": [{**queue, "label": QUEUE_LABELS.get(queue["name"], "")} for queue in queue_figures()],
        "workers": recent_workers(),
        "alive": set(live_workers()),
        "services": {service.name: service for service in check_services()},
        "engine": connection.display_name,
        "old_sqlite": connection.vendor == "sqlite" and has_reset_bug() and sqlite3.sqlite_version,
        "free_bytes": (free := free_bytes()),
        "nearly_full": free is not None and free < max(NEARLY_FULL_BYTES, settings.MAX_UPLOAD_BYTES),
        "version": version("triagem"),
        "page": page,
        "failed": [(job, KINDS.get(job.kind), ERRORS.get(job.error)) for job in page],
        "retrying": [(row, KINDS.get(row["kind"]), ERRORS.get(row["error"])) for row in retrying_jobs()],
    }
    return render(request, "core/jobs.html", context)


@allow(ADMINS)
@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    if job := Job.objects.filter(pk=pk, state=Job.State.FAILED, kind__in=KINDS).first():
        retry_job(job)
        messages.success(request, _("The job is back in its queue."))
    else:
        messages.info(request, _("That job can no longer be retried. It may be back in its queue already."))
    return redirect("jobs")
