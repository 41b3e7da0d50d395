"""The PDFium functions that are called for each line or object, at half the usual cost. Runs in the child.

Unlike those of `pypdfium2.raw`, they check and convert nothing, and keep the interpreter's lock. So pass only
raw handles, whole numbers, buffers, None and `ctypes.byref(...)`, and add no function that can take long.
"""

import ctypes
from collections.abc import Callable
from typing import Any, cast

import pypdfium2.raw as raw


def _unchecked(function: Any) -> Callable[..., Any]:
    address = ctypes.cast(function, ctypes.c_void_p).value
    direct: Any = ctypes.PYFUNCTYPE(function.restype)(address or 0)
    direct.argtypes = None
    return cast(Callable[..., Any], direct)


page_object = _unchecked(raw.FPDFPage_GetObject)
form_object = _unchecked(raw.FPDFFormObj_GetObject)
object_type = _unchecked(raw.FPDFPageObj_GetType)

char_font = _unchecked(raw.FPDFText_GetFontInfo)
char_font_size = _unchecked(raw.FPDFText_GetFontSize)
char_is_generated = _unchecked(raw.FPDFText_IsGenerated)
char_is_unmapped = _unchecked(raw.FPDFText_HasUnicodeMapError)
char_matrix = _unchecked(raw.FPDFText_GetMatrix)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin)
char_unicode = _unchecked(raw.FPDFText_GetUnicode)
