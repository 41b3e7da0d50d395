from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404
from django.urls import reverse
from django.utils.translation import gettext as _

from core.access import Request
from core.errors import RefusedError, TooLargeError
from core.tables import MAX_SMALL_BYTES, Sheet, read_sheets, unpacked

MAX_FILE_BYTES = 10 * 1024 * 1024
M = TypeVar("M", bound=Model)


def edition_url(pk: int) -> str:
    return f"{reverse('schedule')}?edition={pk}"


def pick(choices: QuerySet[M], pk: str | None) -> M:
    """The one that a parameter names."""
    if pk and pk.isdecimal() and len(pk) < 18 and (found := choices.filter(pk=pk).first()):
        return found
    raise Http404


def uploaded_sheets(request: Request) -> list[Sheet]:
    if not (file := request.FILES.get("file")):
        raise RefusedError("no_file", _("Choose a CSV or XLSX file."))
    if (file.size or 0) > MAX_FILE_BYTES:
        raise TooLargeError("too_large", _("This file is too large for a schedule."))
    name = file.name or ""
    return read_sheets(unpacked(file.read(), name, MAX_SMALL_BYTES), name)
