"""Answering with an original, or with the picture of a page."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.utils.translation import gettext as _

from core.errors import UnavailableError
from documents.models import Document
from documents.reading import MEDIA_TYPES, PREVIEW_TYPE, Kind, ReaderUnavailableError, UnreadableError
from documents.storage.files import original_name, page_image


def original_response(document: Document) -> FileResponse:
    """Answer with the original file, always as a download, so that a browser runs nothing in it here."""
    try:
        file = default_storage.open(original_name(document.sha256))
    except OSError as error:
        raise UnavailableError("file_missing", _("The stored file cannot be opened.")) from error
    response = FileResponse(
        file, as_attachment=True, filename=document.filename, content_type=MEDIA_TYPES[Kind(document.kind)]
    )
    response["Cache-Control"] = "private, no-store"
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def page_response(document: Document, number: int, width: int) -> HttpResponse:
    if not 1 <= number <= document.page_count:
        raise Http404
    try:
        image = page_image(document, number, width)
    except (UnreadableError, ReaderUnavailableError, OSError):
        return placeholder_response()
    return HttpResponse(image, content_type=PREVIEW_TYPE, headers={"Cache-Control": "private, max-age=3600"})


def placeholder_response() -> HttpResponse:
    # A redirect is not cached, so the real page shows once it can be drawn.
    return redirect(static("no-preview.svg"))
