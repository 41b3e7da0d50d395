"""Which kind of workbook a file is, and its sheets, read in a child process under time and memory limits."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import astuple
from pathlib import Path
from typing import Any

from core.tables.packing import ZIP
from core.workbooks.grid import Allowance

KINDS = ("xlsx", "xls", "ods")  # Each is a module of core.workbooks.
SECONDS = 30  # And one more for each MB that the table may expand to.

_IMPORT_ROOT = str(Path(__file__).resolve().parents[2])
_COMPOUND = b"\xd0\xcf\x11\xe0"
_BARE_XLS = re.compile(rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00")  # As before Excel 5.
_MARKUP = {
    "Flat ODS": rb"<office:document\b",
    "XML Spreadsheet 2003": rb"<(?:\w+:)?Workbook\b",
    "HTML": rb"<(?:!doctype html|html|head|meta|style|body|table|div)\b",
}


def workbook_kind(data: bytes) -> str:
    """Tell the format by its content: one of KINDS, or the name of one that is not read. Empty for a CSV."""
    if data.startswith(ZIP):
        parts = zipfile.ZipFile(io.BytesIO(data)).namelist()
        opendocument = "content.xml" in parts or "encrypted-package" in parts
        return "XLSB" if "xl/workbook.bin" in parts else "ods" if opendocument else "xlsx"
    if data.startswith(_COMPOUND) or _BARE_XLS.match(data):
        return "xls"
    head = data[:8192].replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if head.startswith(b"MIME-Version:"):
        return "MHTML"
    if not re.match(rb"<[!?a-zA-Z]", head) or re.match(rb"<\w+>[,;\t|]", head):
        return ""
    return next((kind for kind, mark in _MARKUP.items() if re.search(mark, head, re.IGNORECASE)), "")


def ask_child(kind: str, data: bytes, allowance: Allowance) -> dict[str, Any]:
    """Read a workbook in a child process, and return what `core.workbooks.child.answer` gives there."""
    seconds = SECONDS + allowance.characters // 2**20
    arguments = map(str, (kind, seconds, *astuple(allowance)))
    paths = os.pathsep.join(filter(None, [_IMPORT_ROOT, os.environ.get("PYTHONPATH")]))
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", "core.workbooks.child", *arguments],
            input=data,
            capture_output=True,  # The libraries' warnings can quote the table.
            timeout=seconds,
            env={**os.environ, "PYTHONPATH": paths},
        )
    except subprocess.TimeoutExpired:
        return {"problem": ["too_large"]}
    if child.returncode < 0 or child.stderr.rstrip().endswith(b"MemoryError"):
        return {"problem": ["too_large"]}
    child.check_returncode()  # A fault of the installation, not of the file.
    return json.loads(child.stdout)
