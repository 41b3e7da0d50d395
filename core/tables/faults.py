"""Cells that hold no value that can be trusted, and why."""

import re

from django.utils.translation import gettext as _

from core.workbooks.grid import NO_RESULT
from core.workbooks.masks import UNCERTAIN

# As Excel and LibreOffice show them in English and Portuguese, which is also how they reach a CSV.
_ERROR = re.compile(r"#(?:N/[AD]|[A-ZÚ/0]{3,12}[!?]|GETTING_DATA|#{4,})|Erro?:5\d\d")


def cell_fault(text: str) -> str:
    """Say what is wrong with a cell and how to mend it. Empty for a sound cell."""
    if text == NO_RESULT:
        return _("Its formula has no saved result. Open the file in a spreadsheet, and save it again.")
    if text.startswith(UNCERTAIN):
        message = _("It holds the number %(number)s, but may show or mean another. Type it as text.")
        return message % {"number": text.removeprefix(UNCERTAIN).strip()[:40]}
    if _ERROR.fullmatch(text):
        return _("It holds the error “%(error)s”.") % {"error": text[:20]}
    return ""
