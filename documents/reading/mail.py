"""Opening an e-mail message, and the messages and ZIPs inside it, in the child."""

import base64
import binascii
import io
import mimetypes
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from documents.reading import archives
from documents.reading.archives import Archive, Fault, ZipError
from documents.reading.attachments import Found, Opened, packed
from documents.reading.decorations import is_decoration, shown_sides
from documents.reading.kinds import (
    MEDIA_TYPES,
    MESSAGES,
    ZIP_HEADER,
    Kind,
    is_taken,
    kind_by_content,
    kind_of,
)
from documents.reading.letters import MOST_BYTES, MOST_FILES, MOST_LEVELS, Heading, Letter, Part, Reason
from documents.reading.limits import HEAD_BYTES
from documents.reading.mime import MESSAGE_TYPE, parse_eml
from documents.reading.result import Problem, UnreadableError

RULE = "―" * 12  # In the text, before a forwarded message and before the files' names.

_COMPOUND_FILE, _WINMAIL = b"\xd0\xcf\x11\xe0", b"\x78\x9f\x3e\x22"
_SUFFIX = re.compile(r"\.[a-zA-Z][a-zA-Z0-9]{1,4}$")
_SUFFIXES = {Kind.JPEG: ".jpg", Kind.TEXT: ".txt"}
_KINDS = {media_type: kind for kind, media_type in MEDIA_TYPES.items()} | {"message/global": Kind.EML}
_NO_DOCUMENT = re.compile(
    r"text/(?:x-)?(?:v?calendar|vcard|amp-html|watch-html|rfc822-headers)|application/(?:ics|pgp-keys|applefile)"
    r"|message/.*(?:status|notification|report)"
)
_PASTED_IMAGE = re.compile(r"""src=["']data:(image/[\w+]+);base64,([^"']+)""", re.IGNORECASE)


@dataclass(frozen=True)
class _Place:
    folder: str = ""
    forwarded: Heading | None = None
    level: int = 0


class _FullError(Exception):
    """The message has more files than are listed."""


class _Walk:
    """Gathers a message's text and files, under limits that hold for all its levels together."""

    def __init__(self, data: bytes, most_bytes: int) -> None:
        self.lines: list[str] = []
        self.files: list[Found] = []
        self.most_bytes, self.bytes_left, self.files_left = most_bytes, MOST_BYTES, MOST_FILES
        letter = _parse(data)
        self.heading = letter.heading
        with suppress(_FullError):
            self._letter(letter, _Place())

    def _letter(self, letter: Letter, place: _Place) -> None:
        heading, shown = letter.heading, shown_sides(letter.html)
        self.lines += [RULE] if self.lines else []
        self.lines += [heading.subject, heading.sender, heading.recipients and f"→ {heading.recipients}"]
        self.lines += letter.lines
        for part in (*letter.parts, *_pasted_images(letter.html)):
            self._part(part, place, shown)

    def _part(self, part: Part, place: _Place, shown: dict[str, int | None] | None = None) -> None:
        """Open a part, or note why not. `shown` is None for a ZIP's file, which is never a decoration."""
        part = replace(part, name=_name(part))
        self.files_left -= 1
        if self.files_left < 0:
            self._note(Part(), _Place(), Reason.OVER_LIMIT)
            raise _FullError
        if reason := part.reason or self._open(part, place, shown):
            self._note(part, place, reason)

    def _open(self, part: Part, place: _Place, shown: dict[str, int | None] | None) -> str | None:
        """Add whatever documents the part is or holds, or give the reason why it is passed over."""
        head, inner = part.data[:HEAD_BYTES], replace(place, level=place.level + 1)
        kind = kind_of(part.name, head)
        if reason := _never_a_document(part, kind):
            return reason
        is_zip = archives.is_zip_name(part.name) and not kind_by_content(head)
        is_smime = kind is Kind.ENVELOPE and part.name.lower() == "smime.p7m"
        is_message = bool(part.letter) or kind in MESSAGES or part.media_type == "multipart/signed"
        if (is_zip or is_smime or is_message) and place.level >= MOST_LEVELS:
            return Reason.TOO_DEEP
        if is_zip:
            return self._zip(part, replace(inner, folder=f"{place.folder}{part.name}/"))
        if is_smime:
            return self._signed(part, inner, shown)
        if is_message:
            return self._forwarded(part, inner)
        return self._file(part, place, shown)

    def _file(self, part: Part, place: _Place, shown: dict[str, int | None] | None) -> str | None:
        if len(part.data) > self.most_bytes:
            return Fault.TOO_LARGE
        if len(part.data) > self.bytes_left:
            return Reason.OVER_LIMIT
        decoration = shown is not None and is_decoration(part, shown)
        if not is_taken(part.name, part.data[:HEAD_BYTES]):
            misnamed = part.name.lower().endswith((".pdf", ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".heic"))
            return Reason.DECORATION if decoration else Reason.DAMAGED if misnamed else Reason.UNSUPPORTED
        # A decoration's bytes go too, since a person may want it after all.
        self.bytes_left -= len(part.data)
        self._note(part, place, Reason.DECORATION if decoration else "", part.data)
        return None

    def _forwarded(self, part: Part, place: _Place) -> str | None:
        try:
            letter = part.letter or _parse(part.data)
        except UnreadableError:
            return Reason.DAMAGED
        # What a signature wraps has no heading of its own.
        headed = letter.heading.sender or letter.heading.subject
        self._letter(letter, replace(place, forwarded=letter.heading) if headed else place)
        return None

    def _signed(self, part: Part, place: _Place, shown: dict[str, int | None] | None) -> str | None:
        """Open S/MIME that wraps the whole message in its signature."""
        if isinstance(content := _unwrapped(part.data), Problem):
            return Reason.ENCRYPTED if content is Problem.ENCRYPTED_ENVELOPE else Reason.DAMAGED
        if kind_by_content(content) is Kind.PDF:
            return self._file(part, place, shown)
        return self._forwarded(Part(data=content), place)

    def _zip(self, part: Part, place: _Place) -> str | None:
        limits = archives.Limits(self.files_left, self.most_bytes, self.bytes_left, self.bytes_left)
        try:
            archive = Archive(io.BytesIO(part.data), len(part.data), limits)
            entries = archive.entries()
        except ZipError as error:
            beyond = {Fault.TOO_MANY: Reason.OVER_LIMIT, Fault.EXPANDS: Reason.OVER_LIMIT}
            return beyond.get(error.fault, Reason.UNSUPPORTED if error.fault is Fault.OFFICE else error.fault)
        for entry in entries:
            folder, slash, name = entry.path.rpartition("/")
            inside = replace(place, folder=place.folder + folder + slash)
            try:
                if entry.fault:
                    raise ZipError(entry.fault)
                self._part(Part(name, archive.read(entry.address)), inside)
            except ZipError as error:
                self.files_left -= 1
                self.files.append(Found(place.folder + entry.path, entry.size, error.fault, place.forwarded))
        return None

    def _note(self, part: Part, place: _Place, reason: str, data: bytes = b"") -> None:
        self.files.append(Found(place.folder + part.name, len(part.data), reason, place.forwarded, data))


def _parse(data: bytes) -> Letter:
    try:
        if not data.startswith(_COMPOUND_FILE):
            return parse_eml(data)
        from documents.reading.outlook import parse_msg  # Most children never meet one.

        return parse_msg(data)
    except (MemoryError, RecursionError):
        raise
    except Exception:  # The parsers raise a dozen kinds.
        raise UnreadableError(Problem.WRONG_CONTENT) from None


def _never_a_document(part: Part, kind: Kind) -> Reason | None:
    name = part.name.lower()
    if part.letter:
        return None
    if not part.data:
        return Reason.EMPTY
    if part.data.startswith(_WINMAIL):
        return Reason.WINMAIL
    if _NO_DOCUMENT.fullmatch(part.media_type) or name.endswith((".ics", ".vcf")):
        return Reason.NO_DOCUMENT
    # Mail programs give a signature's type to any .p7s, also to one that holds a PDF.
    detached = kind is Kind.ENVELOPE and _unwrapped(part.data) is Problem.DETACHED_SIGNATURE
    return Reason.SIGNATURE if detached or name == "smime.p7s" or "pgp-signature" in part.media_type else None


def _unwrapped(envelope: bytes) -> bytes | Problem:
    from documents.reading.envelopes import envelope_content  # Most children never meet one.

    try:
        return envelope_content(envelope)
    except UnreadableError as error:
        return error.problem
    except Exception:  # The parser raises half a dozen kinds.
        return Problem.DAMAGED_ENVELOPE


def _name(part: Part) -> str:
    """The file's own name, with the suffix of its content or type if it has none."""
    name = part.name.replace("\\", "/").rpartition("/")[2].strip(" .")
    if part.reason and not part.data:
        return name
    if part.media_type == MESSAGE_TYPE and not name.lower().endswith(".eml"):  # It is named by its subject.
        return f"{name}.eml"
    if _SUFFIX.search(name):
        return name
    if kind := kind_by_content(part.data) or _KINDS.get(part.media_type):
        return name + _SUFFIXES.get(kind, f".{kind}")
    if part.data.startswith(ZIP_HEADER) and "officedocument" not in part.media_type:
        return f"{name}.zip"
    return name + (mimetypes.guess_extension(part.media_type) or "")


def _pasted_images(html: str) -> list[Part]:
    """The images that some webmails write into the body itself."""
    parts = []
    for media_type, encoded in _PASTED_IMAGE.findall(html):
        with suppress(binascii.Error, ValueError):
            parts.append(Part("", base64.b64decode(encoded), media_type.lower(), inline=True))
    return parts


def message_lines(data: bytes) -> list[str]:
    """The headings and bodies of a message and of those forwarded in it, then its files' names."""
    walk = _Walk(data, MOST_BYTES)
    names = [one.path for one in walk.files if one.reason != Reason.DECORATION and one.path[:1] not in "."]
    return [*walk.lines, RULE, *names] if names else walk.lines


def open_message(data: bytes, most_bytes: int) -> bytes:
    walk = _Walk(data, most_bytes)
    return packed(Opened(walk.heading, walk.files))


OPERATIONS: dict[str, Callable[..., bytes]] = {"open_message": open_message}
