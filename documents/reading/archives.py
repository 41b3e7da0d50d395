"""Reading a ZIP, and the ZIPs inside it, within limits. An entry's path is only ever text."""

import stat
import struct
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import IO, NamedTuple

from core.text import storable

MOST_EXPANSION = 100
ANY_EXPANSION_BELOW = 16 * 2**20
MOST_LEVELS = 3
"""A ZIP in a ZIP in a ZIP."""

_MOST_DIRECTORY_BYTES = 16 * 2**20
_IN_MEMORY_UP_TO = 4 * 2**20
_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)

Address = tuple[int, ...]
"""An entry's place in its ZIP's directory, after the places of the ZIPs around it."""


class Fault(StrEnum):
    """Why a ZIP or one entry is refused. The values are public reason codes."""

    NOT_A_ZIP = "not_a_zip"
    OFFICE = "office_document"
    EMPTY = "empty_zip"
    TOO_MANY = "too_many_files"
    EXPANDS = "zip_expands"
    INNER = "inner_zips_too_large"
    TOO_DEEP = "nested_zip"
    ENCRYPTED = "encrypted_entry"
    LINK = "link"
    METHOD = "zip_method"
    TOO_LARGE = "file_too_large"
    ENTRY_EXPANDS = "entry_expands"
    DAMAGED = "damaged_entry"


class ZipError(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.value)
        self.fault = fault


@dataclass(frozen=True)
class Limits:
    """They hold for a ZIP and the ZIPs inside it together."""

    files: int
    file_bytes: int
    total_bytes: int
    inner_bytes: int  # Listing expands the inner ZIPs, so they have a lower limit of their own.
    levels: int = MOST_LEVELS


class Entry(NamedTuple):
    path: str
    address: Address
    size: int
    fault: Fault | None


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_shown(name: str) -> bool:
    """False for hidden files, and for what systems and editors leave in folders."""
    return not name.startswith((".", "~$")) and name.lower() not in ("__macosx", "thumbs.db", "desktop.ini")


class Archive:
    """A ZIP's files in its own order, with each inner ZIP's files in its place. Raises ZipError."""

    def __init__(self, file: IO[bytes], size: int, limits: Limits) -> None:
        self.size, self.limits = size, limits
        self._open: dict[Address, zipfile.ZipFile] = {(): _open(file)}
        self._seen = self._inner_bytes = 0

    def entries(self) -> list[Entry]:
        self._seen = self._inner_bytes = 0
        entries = list(self._walk((), ""))
        total = sum(entry.size for entry in entries if not entry.fault)  # The others are never expanded.
        if total > self.limits.total_bytes or _expands_too_far(self.size, total):
            raise ZipError(Fault.EXPANDS)
        return entries

    def read(self, address: Address) -> bytes:
        archive = self._zip_at(address[:-1])
        info = archive.infolist()[address[-1]]
        if fault := _fault(info, self.limits.file_bytes):
            raise ZipError(fault)
        return b"".join(_pieces(archive, info))

    def _walk(self, address: Address, prefix: str) -> Iterator[Entry]:
        named = [
            (place, path, info)
            for place, info in enumerate(self._zip_at(address).infolist())
            if _is_document(path := entry_path(info))
        ]
        if not named:
            raise ZipError(Fault.EMPTY)
        self._seen += len(named)
        for place, name, info in named:
            if self._seen > self.limits.files:
                raise ZipError(Fault.TOO_MANY)
            path, here = f"{prefix}{name}"[-1024:], (*address, place)
            if is_zip_name(name):
                yield from self._inner(info, here, path)
            else:
                yield Entry(path, here, info.file_size, _fault(info, self.limits.file_bytes))

    def _inner(self, info: zipfile.ZipInfo, address: Address, path: str) -> list[Entry]:
        """One that cannot be opened is a refused entry. Passing a shared limit refuses the outermost."""
        fault = Fault.TOO_DEEP if len(address) >= self.limits.levels else _fault(info, info.file_size)
        if not fault and self._inner_bytes + info.file_size > self.limits.inner_bytes:
            fault = Fault.INNER
        if not fault:
            self._inner_bytes += info.file_size
            if _expands_too_far(self.size, self._inner_bytes):
                raise ZipError(Fault.EXPANDS)
            try:
                return list(self._walk(address, f"{path}/"))
            except ZipError as error:
                if error.fault in (Fault.TOO_MANY, Fault.EXPANDS):
                    raise
                fault = error.fault
        return [Entry(path, address, info.file_size, fault)]

    def _zip_at(self, address: Address) -> zipfile.ZipFile:
        """Only the ZIPs on the way to the last one asked for stay open."""
        if address not in self._open:
            outer = self._zip_at(address[:-1])
            self._open = {at: one for at, one in self._open.items() if at == address[: len(at)]}
            self._open[address] = open_inner(outer, outer.infolist()[address[-1]])
        return self._open[address]


def open_inner(outer: zipfile.ZipFile, info: zipfile.ZipInfo) -> zipfile.ZipFile:
    """Open a ZIP that is an entry of another. A large one goes through a temporary file with no name."""
    if fault := _fault(info, info.file_size):
        raise ZipError(fault)
    file = tempfile.SpooledTemporaryFile(_IN_MEMORY_UP_TO)  # noqa: SIM115
    try:
        for piece in _pieces(outer, info):
            file.write(piece)
        inner = _open(file)
    except BaseException:
        file.close()
        raise
    weakref.finalize(inner, file.close)
    return inner


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        # zipfile builds an object for every entry, so the directory's size is checked beforehand.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > _MOST_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise ZipError(Fault.TOO_MANY)
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise ZipError(Fault.NOT_A_ZIP) from None
    if _OFFICE_PARTS & set(archive.namelist()):
        raise ZipError(Fault.OFFICE)
    return archive


def _pieces(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.header_offset < 0:
        raise ZipError(Fault.DAMAGED)
    try:
        with archive.open(info) as entry:
            # With a length, zipfile expands no further than the stated size, whatever the stream holds.
            while piece := entry.read(2**20):
                yield piece
    except _DAMAGE:
        raise ZipError(Fault.DAMAGED) from None


def _expands_too_far(packed: int, expanded: int) -> bool:
    return expanded > max(ANY_EXPANSION_BELOW, packed * MOST_EXPANSION)


def _fault(info: zipfile.ZipInfo, most_bytes: int) -> Fault | None:
    if info.flag_bits & _ENCRYPTED:
        return Fault.ENCRYPTED
    if stat.S_ISLNK(info.external_attr >> 16):
        return Fault.LINK
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Fault.METHOD  # zipfile cannot bound the expansion of the others.
    if info.file_size > most_bytes:
        return Fault.TOO_LARGE
    return Fault.ENTRY_EXPANDS if _expands_too_far(info.compress_size, info.file_size) else None


def entry_path(info: zipfile.ZipInfo) -> str:
    """An entry's path as its maker saw it, with accents composed."""
    name = info.orig_filename
    if not info.flag_bits & _UTF8:
        raw = name.encode("cp437")
        # macOS writes UTF-8 without saying so. Windows in Brazil writes cp850, which has cp437's letters too.
        name = raw.decode("cp850")
        with suppress(UnicodeDecodeError):
            name = (_unicode_path(info.extra, raw) or raw).decode()
    *folders, last = storable(name.partition("\0")[0]).replace("\\", "/").split("/")
    return "/".join([*(folder for folder in folders if folder not in ("", ".", "..")), last])[-1024:]


def _unicode_path(extra: bytes, raw: bytes) -> bytes | None:
    """The name in Info-ZIP's Unicode Path field, unless its checksum shows that the entry was renamed."""
    start = b"\x01" + struct.pack("<I", zlib.crc32(raw))
    while len(extra) >= 4:
        tag, size = struct.unpack_from("<HH", extra)
        body, extra = extra[4 : 4 + size], extra[4 + size :]
        if tag == _UNICODE_PATH and body.startswith(start):
            return body[len(start) :]
    return None


def _is_document(path: str) -> bool:
    return not path.endswith("/") and bool(path) and all(map(is_shown, path.split("/")))
