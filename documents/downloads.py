from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils.translation import gettext as _

from core.errors import UnavailableError
from documents.files import original_name
from documents.models import Document
from documents.reading import MEDIA_TYPES, Kind


def original_response(document: Document) -> FileResponse:
    """The original bytes, always as a download, so that a browser runs nothing in them on this site."""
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
