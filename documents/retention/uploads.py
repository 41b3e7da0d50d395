"""Reading a table that was uploaded on a page.

The web process reads it whole, so the limits are far below a command's.
"""

import re
from collections import Counter

from django.core.files import File
from django.utils.translation import gettext as _

from core.errors import TooLargeError
from core.tables.packing import unpacked
from core.tables.sheets import read_workbook
from core.tables.workbooks import workbook_kind
from core.text import storable

MOST_MB = 20
MOST_CELLS = 200_000
_QUOTED_OR_MARK = re.compile(rb'"[^"]*"|([,;\t|\r\n])')


def page_limit() -> str:
    message = _("A table sent on a page may hold %(mb)d MB once expanded, and %(cells)d cells.")
    return message % {"mb": MOST_MB, "cells": MOST_CELLS}


def uploaded_table(file: File, command: str = "") -> bytes:
    """Return an upload's bytes, unpacked, or refuse it as too large.

    The refusal recommends `command`, which takes larger tables of this kind.
    """
    most = MOST_MB * 2**20
    name = storable(file.name or "")
    try:
        data = unpacked(file.read(most + 1), name, most)
        if workbook_kind(data):  # Only reading it shows how far its merged and repeated cells reach.
            read_workbook(data, name, most, MOST_CELLS)
            return data
    except TooLargeError:
        raise _too_large(command) from None
    if _count_cells(data) > MOST_CELLS:
        raise _too_large(command)
    return data


def _count_cells(data: bytes) -> int:
    """Count a CSV's cells without building them: a short cell takes twenty times its bytes in memory."""
    marks = Counter(found[1] for found in _QUOTED_OR_MARK.finditer(data))
    return max(marks[mark] for mark in (b",", b";", b"\t", b"|")) + max(marks[b"\r"], marks[b"\n"])


def _too_large(command: str) -> TooLargeError:
    advice = _("Split the file, or import it with “%(command)s”.") if command else _("Split the file.")
    return TooLargeError("table_too_large", f"{page_limit()} {advice % {'command': command}}")
