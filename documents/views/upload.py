from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from core.access import EVERYONE, Request, allow
from core.errors import RefusedError
from documents.forms import posted_details
from documents.intake import receive_document
from documents.reading import MAX_PAGES


@allow(EVERYONE)
@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: Request) -> HttpResponse:
    """The page, and the route to which its script sends each file."""
    if request.method != "POST":
        limit = settings.MAX_UPLOAD_BYTES
        limits = {"most_bytes": limit, "megabytes": limit // 2**20, "most_pages": MAX_PAGES}
        return render(request, "documents/upload.html", limits)
    try:
        files = request.FILES.getlist("file")
        if len(files) != 1:
            raise RefusedError("one_file", _("Send one file in each request."))
        document, duplicate = receive_document(
            files[0],
            posted_details(request.POST),
            by=request.user,
            retention_only=request.POST.get("retention_only") == "on",
        )
    except RefusedError as error:
        return HttpResponse(error.message, status=error.status, content_type="text/plain; charset=utf-8")
    context = {"document": document, "duplicate": duplicate, "sent_name": files[0].name}
    return render(request, "documents/_uploaded.html", context)
