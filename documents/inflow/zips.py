"""An uploaded or watched ZIP: its documents, its manifests, and the words for what is refused."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from django.conf import settings
from django.core.files.base import ContentFile
from django.utils.translation import gettext as _

from core.errors import RefusedError, TooLargeError
from documents.inflow.manifests import Manifest, is_manifest, read_manifest
from documents.inflow.plans import MOST_FILES
from documents.reading import archives
from documents.reading.archives import Archive, Entry, Fault, ZipError
from documents.reading.archives import is_zip_name as is_zip_name

TOTAL_TIMES_LIMIT = 10

_TOO_LARGE = (Fault.TOO_MANY, Fault.EXPANDS, Fault.TOO_LARGE, Fault.ENTRY_EXPANDS)


class Zip:
    """A ZIP's files, in its own order. One that is beyond the limits raises RefusedError at once.

    Listing expands the ZIPs inside, so whoever opens it again passes the `entries` of the first time.
    """

    def __init__(
        self,
        file: IO[bytes],
        size: int,
        entries: Sequence[Entry] | None = None,
        levels: int = archives.MOST_LEVELS,
    ) -> None:
        most = settings.MAX_ZIP_BYTES
        if size > most:
            message = _("The ZIP is larger than the limit of %(limit)d MB.")
            raise TooLargeError("zip_too_large", message % {"limit": most // 2**20})
        # A manifest is no document, so it comes on top.
        limits = archives.Limits(
            2 * MOST_FILES, settings.MAX_UPLOAD_BYTES, TOTAL_TIMES_LIMIT * most, most, levels
        )
        with _refusing():
            self._archive = Archive(file, size, limits)
            listed = self._archive.entries() if entries is None else entries
            self._manifests = [entry for entry in listed if is_manifest(entry.path)]
            self.entries = [entry for entry in listed if not is_manifest(entry.path)]
            if not 0 < len(self.entries) <= MOST_FILES:
                raise ZipError(Fault.TOO_MANY if self.entries else Fault.EMPTY)
        self.paths = [entry.path for entry in self.entries]

    def read(self, place: int) -> ContentFile:
        return self._read(self.entries[place])

    def manifest(self) -> Manifest | None:
        """Read the ZIP's manifest, if any.

        Each inner ZIP may have its own, which describes only its files.
        """
        by_zip = {entry.address[:-1]: entry for entry in self._manifests}
        if len(by_zip) < len(self._manifests):
            raise RefusedError("several_manifests", _("There is more than one manifest. Keep only one."))
        if not by_zip:
            return None
        manifest = read_manifest(self._read(by_zip.pop(()))) if () in by_zip else Manifest()
        for address, entry in by_zip.items():
            places = [at for at, one in enumerate(self.entries) if one.address[: len(address)] == address]
            manifest.inner.append((entry.path, places, read_manifest(self._read(entry))))
        return manifest

    def _read(self, entry: Entry) -> ContentFile:
        with _refusing():
            if entry.fault:
                raise ZipError(Fault(entry.fault))
            return ContentFile(self._archive.read(tuple(entry.address)), entry.path.rpartition("/")[2])


def refusal_for(fault: Fault) -> RefusedError:
    message = {
        Fault.NOT_A_ZIP: _("The file is not a ZIP, or is damaged or incomplete."),
        Fault.OFFICE: _("This is an office document, not a ZIP of files. Send it as .docx or .odt."),
        Fault.EMPTY: _("The ZIP holds no documents."),
        Fault.TOO_MANY: _("A ZIP may hold %(limit)d files. Split it."),
        Fault.EXPANDS: _("A ZIP may expand to %(mb)d MB, and to %(times)d times its size. Send the folder."),
        Fault.TOO_DEEP: _("ZIPs are opened to a depth of %(levels)d. Send this one by itself."),
        Fault.ENCRYPTED: _("The ZIP protects this file with a password. Unpack it first."),
        Fault.LINK: _("This is a link, not a file."),
        Fault.METHOD: _("Its compression is not supported. Make the ZIP with Deflate."),
        Fault.TOO_LARGE: _("The file is larger than the limit of %(limit)d MB."),
        Fault.ENTRY_EXPANDS: _("It expands to more than %(times)d times its size. Send it by itself."),
        Fault.DAMAGED: _("This file is damaged inside the ZIP."),
        Fault.INNER: _("The ZIPs inside a ZIP may have %(inner)d MB in all. Send them one by one."),
    }[fault] % {
        "limit": MOST_FILES if fault is Fault.TOO_MANY else settings.MAX_UPLOAD_BYTES // 2**20,
        "mb": TOTAL_TIMES_LIMIT * settings.MAX_ZIP_BYTES // 2**20,
        "inner": settings.MAX_ZIP_BYTES // 2**20,
        "times": archives.MOST_EXPANSION,
        "levels": archives.MOST_LEVELS,
    }
    return (TooLargeError if fault in _TOO_LARGE else RefusedError)(fault.value, message)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ZipError as error:
        raise refusal_for(error.fault) from None
