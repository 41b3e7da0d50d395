from django.urls import reverse
from django.utils.translation import gettext as _

from core.access import Request
from core.errors import RefusedError
from core.tables import Sheet, read_sheets
from documents.retention.uploads import uploaded_table


def edition_url(pk: int) -> str:
    return f"{reverse('schedule')}?edition={pk}"


def uploaded_sheets(request: Request, command: str = "") -> list[Sheet]:
    if not (file := request.FILES.get("file")):
        raise RefusedError("no_file", _("Choose a CSV or XLSX file."))
    return read_sheets(uploaded_table(file, command), file.name or "")
