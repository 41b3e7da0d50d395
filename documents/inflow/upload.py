"""The upload page."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import EVERYONE, Request, View, allow
from core.errors import ForbiddenError, RefusedError
from core.tables import EXTENSIONS
from documents.forms import posted_details
from documents.inflow import manifests
from documents.inflow.folders import teach_later
from documents.inflow.jobs import forget_old_zips, zip_runs
from documents.inflow.plans import MOST_FILES
from documents.intake import receive_document
from documents.reading import MAX_PAGES


def refusals_as_text(view: View) -> View:
    """Make a view answer a refusal with its message as plain text, which the script shows beside the file."""

    @wraps(view)
    def answering(request: Request, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except RefusedError as error:
            return HttpResponse(error.message, status=error.status, content_type="text/plain; charset=utf-8")

    return answering


def one_file(request: Request) -> UploadedFile:
    files = request.FILES.getlist("file")
    if len(files) != 1:
        raise RefusedError("one_file", _("Send one file in each request."))
    return files[0]


def check_may_teach(request: Request) -> None:
    if not request.user.reviews_templates:
        raise ForbiddenError("may_not_teach", _("Your role cannot teach templates."))


@allow(EVERYONE)
@require_http_methods(["GET", "HEAD", "POST"])
@refusals_as_text
def upload(request: Request) -> HttpResponse:
    """Show the upload page, or take one file from its script."""
    if request.method != "POST":
        return _page(request)
    file, details = one_file(request), posted_details(request.POST).with_process()
    if label := request.POST.get("label"):
        check_may_teach(request)
        document, duplicate = teach_later(file, label, details, by=request.user)
    else:
        aside = request.POST.get("retention_only") == "on"
        document, duplicate = receive_document(file, details, by=request.user, retention_only=aside)
    context = {
        "document": document,
        "duplicate": duplicate,
        "sent_name": file.name,
        "process": details.process,
    }
    return render(request, "documents/_uploaded.html", context)


def _page(request: Request) -> HttpResponse:
    forget_old_zips()
    context = {
        "most_bytes": settings.MAX_UPLOAD_BYTES,
        "megabytes": settings.MAX_UPLOAD_BYTES // 2**20,
        "most_zip_bytes": settings.MAX_ZIP_BYTES,
        "zip_megabytes": settings.MAX_ZIP_BYTES // 2**20,
        "most_files": MOST_FILES,
        "table_extensions": ",".join(EXTENSIONS),
        "manifest_names": " ".join(manifests.NAMES),
        "most_pages": MAX_PAGES,
        "recent_zips": zip_runs().filter(started_by=request.user).defer("options")[:10],
    }
    return render(request, "documents/upload.html", context)
