"""Reading a ZIP within limits. An entry's path is only ever text: nothing is extracted to disk."""

import stat
import zipfile
import zlib
from contextlib import suppress
from typing import IO

from django.conf import settings
from django.core.files.base import ContentFile
from django.utils.translation import gettext as _

from core.errors import RefusedError, TooLargeError
from core.text import storable
from documents.inflow.folders import is_shown
from documents.inflow.manifests import Manifest, is_manifest, read_manifest
from documents.inflow.plans import MOST_FILES
from documents.intake import check_size

MOST_EXPANSION = 100
ANY_EXPANSION_BELOW = 16 * 2**20
TOTAL_TIMES_LIMIT = 10

_MOST_DIRECTORY_BYTES = 16 * 2**20
_ENCRYPTED, _UTF8 = 0x1, 0x800
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


class Zip:
    """A ZIP's files, in its own order. One that is beyond the limits raises RefusedError at once."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        if size > settings.MAX_ZIP_BYTES:
            message = _("The ZIP is larger than the limit of %(limit)d MB.")
            raise TooLargeError("zip_too_large", message % {"limit": settings.MAX_ZIP_BYTES // 2**20})
        self._zip = _open(file)
        if _OFFICE_PARTS & set(self._zip.namelist()):
            message = _("This is an office document, not a ZIP of files. Send it as .docx or .odt.")
            raise RefusedError("office_document", message)
        named = [(_path(info), info) for info in self._zip.infolist()]
        shown = [(path, info) for path, info in named if _is_document(path)]
        self._manifests = [(path, info) for path, info in shown if is_manifest(path)]
        self.entries = [(path, info) for path, info in shown if not is_manifest(path)]
        self.paths = [path for path, _info in self.entries]
        if not self.entries:
            raise RefusedError("empty_zip", _("The ZIP holds no documents."))
        if len(self.entries) > MOST_FILES:
            raise _too_many()
        self._check_total(size)

    def read(self, place: int) -> ContentFile:
        return self._read(*self.entries[place])

    def manifest(self) -> Manifest | None:
        if len(self._manifests) > 1:
            raise RefusedError("several_manifests", _("There is more than one manifest. Keep only one."))
        return read_manifest(self._read(*self._manifests[0])) if self._manifests else None

    def _check_total(self, size: int) -> None:
        total = 0
        for path, info in self.entries:
            with suppress(RefusedError):  # An entry that is refused is never expanded.
                _check_entry(path, info)
                total += info.file_size
        most = TOTAL_TIMES_LIMIT * settings.MAX_ZIP_BYTES
        if total > most or _expands_too_far(size, total):
            message = _("A ZIP may expand to %(mb)d MB, and to %(times)d times its size. Send the folder.")
            raise TooLargeError("zip_expands", message % {"mb": most // 2**20, "times": MOST_EXPANSION})

    def _read(self, path: str, info: zipfile.ZipInfo) -> ContentFile:
        _check_entry(path, info)
        damaged = RefusedError("damaged_entry", _("This file is damaged inside the ZIP."))
        if info.header_offset < 0:
            raise damaged
        try:
            with self._zip.open(info) as entry:
                # With a length, zipfile expands no further, whatever the stream really holds.
                return ContentFile(entry.read(info.file_size + 1), path.rpartition("/")[2])
        except _DAMAGE:
            raise damaged from None


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        # zipfile builds an object for every entry, so the directory's size is checked beforehand.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > _MOST_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise _too_many()
        return zipfile.ZipFile(file)
    except _DAMAGE:
        raise RefusedError("not_a_zip", _("The file is not a ZIP, or is damaged or incomplete.")) from None


def _too_many() -> RefusedError:
    message = _("A ZIP may hold %(limit)d files. Split it.")
    return TooLargeError("too_many_files", message % {"limit": MOST_FILES})


def _expands_too_far(packed: int, expanded: int) -> bool:
    return expanded > max(ANY_EXPANSION_BELOW, packed * MOST_EXPANSION)


def _check_entry(path: str, info: zipfile.ZipInfo) -> None:
    if info.flag_bits & _ENCRYPTED:
        raise RefusedError(
            "encrypted_entry", _("The ZIP protects this file with a password. Unpack it first.")
        )
    if is_zip_name(path):
        raise RefusedError("nested_zip", _("A ZIP inside a ZIP is not opened. Send it by itself."))
    if stat.S_ISLNK(info.external_attr >> 16):
        raise RefusedError("link", _("This is a link, not a file."))
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound the expansion of the other methods.
        raise RefusedError("zip_method", _("Its compression is not supported. Make the ZIP with Deflate."))
    check_size(info.file_size)
    if _expands_too_far(info.compress_size, info.file_size):
        message = _("It expands to more than %(times)d times its size. Send it by itself.")
        raise TooLargeError("entry_expands", message % {"times": MOST_EXPANSION})


def _path(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8:
        # macOS writes UTF-8 without saying so. Windows in Brazil writes cp850, which has cp437's letters too.
        with suppress(UnicodeEncodeError):
            raw = name.encode("cp437")
            try:
                name = raw.decode()
            except UnicodeDecodeError:
                name = raw.decode("cp850")
    *folders, last = storable(name).replace("\\", "/").split("/")
    return "/".join([*(folder for folder in folders if folder not in ("", ".", "..")), last])[-1024:]


def _is_document(path: str) -> bool:
    return not path.endswith("/") and bool(path) and all(map(is_shown, path.split("/")))
