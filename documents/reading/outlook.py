"""Parsing Outlook's MSG file, in the child.

python-oxmsg gives the file's tree. Its `Message` is not used: it does not open an embedded message, and one
unknown code page or misdeclared character makes it raise for the whole file.
"""

import io
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from olefile import OleFileIO
from oxmsg.domain import constants as ids
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.domain.model import (
    ATTACH_HDR_OFFSET,
    MSG_HDR_OFFSET,
    RECIP_HDR_OFFSET,
    UnrecognizedCodePageError,
    UnsupportedEncodingError,
)
from oxmsg.storage import Storage

from documents.reading.letters import Heading, Letter, Part, Reason, labelled_text
from documents.reading.markup import html_lines
from documents.reading.mime import is_body_piece

_EMBEDDED_HDR_OFFSET = 24
_EMBEDDED_MESSAGE = "__substg1.0_3701000D"
_BY_REFERENCE, _AS_MESSAGE, _AS_OBJECT = (2, 3, 4, 7), 5, 6
_SHOWN_IN_BODY = 0x4
_SENDERS = (
    (ids.PID_SENT_REPRESENTING_NAME, 0x5D02, ids.PID_SENT_REPRESENTING_EMAIL_ADDRESS),
    (ids.PID_SENDER_NAME, ids.PID_SENDER_SMTP_ADDRESS, ids.PID_SENDER_EMAIL_ADDRESS),
)


class _Properties:
    def __init__(self, storage: Storage, offset: int, charset: str = "cp1252") -> None:
        self.streams = {stream.name.upper(): stream.bytes_ for stream in storage.streams}
        table = storage.properties_stream_bytes[offset:]
        self.numbers = dict(struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16]))
        self.charset = self.code_page(ids.PID_MESSAGE_CODEPAGE) or charset

    def number(self, pid: int) -> int:
        return int(self.numbers.get(pid, 0)) & 0xFFFFFFFF

    def code_page(self, pid: int) -> str:
        with suppress(UnrecognizedCodePageError, UnsupportedEncodingError):
            return encoding_from_codepage(self.number(pid))
        return ""

    def stream(self, pid: int, kind: int = ids.PTYP_BINARY) -> bytes:
        return self.streams.get(f"__SUBSTG1.0_{pid:04X}{kind:04X}", b"")

    def text(self, pid: int) -> str:
        wide = self.stream(pid, ids.PTYP_STRING).decode("utf-16-le", "replace")
        return (wide or labelled_text(self.stream(pid, ids.PTYP_STRING8), self.charset)).rstrip("\0")

    def date(self, pid: int) -> datetime | None:
        with suppress(KeyError, OverflowError):
            return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=self.numbers[pid] // 10**7)
        return None

    def person(self, name_id: int, *address_ids: int) -> str:
        """Exchange's own addresses, which have no @, mean nothing to a reader."""
        name = self.text(name_id)
        address = next((text for text in map(self.text, address_ids) if "@" in text), "")
        return f"{name} <{address}>" if name and address and name != address else name or address


def parse_msg(data: bytes) -> Letter:
    with OleFileIO(io.BytesIO(data)) as ole:
        return _letter(Storage.from_ole(ole), MSG_HDR_OFFSET, "cp1252")


def _letter(storage: Storage, offset: int, charset: str) -> Letter:
    own = _Properties(storage, offset, charset)
    senders = [own.person(*pids) for pids in _SENDERS]
    recipients = [
        _Properties(one, RECIP_HDR_OFFSET, own.charset).person(
            ids.PID_DISPLAY_NAME, ids.PID_SMTP_ADDRESS, ids.PID_EMAIL_ADDRESS
        )
        for one in storage.iter_recipient_storages()
    ]
    heading = Heading(
        next((sender for sender in senders if "@" in sender), senders[0] or senders[1]),
        own.text(ids.PID_SUBJECT),
        own.date(ids.PID_CLIENT_SUBMIT_TIME) or own.date(ids.PID_MESSAGE_DELIVERY_TIME),
        ", ".join(recipients),
    )
    html = labelled_text(own.stream(ids.PID_HTML), own.code_page(ids.PID_INTERNET_CODEPAGE) or own.charset)
    html = html or own.text(ids.PID_BODY_HTML)
    letter = Letter(heading, own.text(ids.PID_BODY).splitlines() or html_lines(html), html)
    for one in storage.iter_attachment_storages():
        part = _part(one, own.charset)
        if is_body_piece(part.name):
            letter.lines += html_lines(labelled_text(part.data, own.charset))
        else:
            letter.parts.append(part)
    return letter


def _part(storage: Storage, charset: str) -> Part:
    own = _Properties(storage, ATTACH_HDR_OFFSET, charset)
    names = (ids.PID_ATTACH_LONG_FILENAME, ids.PID_ATTACH_FILENAME, ids.PID_DISPLAY_NAME)
    part = Part(
        next(filter(None, map(own.text, names)), ""),
        own.stream(ids.PID_ATTACH_DATA_BINARY),
        own.text(ids.PID_ATTACH_MIME_TAG).lower(),
        own.text(ids.PID_ATTACH_CONTENT_ID),
        bool(own.number(ids.PID_ATTACH_FLAGS) & _SHOWN_IN_BODY or own.number(ids.PID_ATTACHMENT_HIDDEN) & 1),
    )
    method = own.number(ids.PID_ATTACH_METHOD)
    inner = next((one for one in storage.storages if one.name == _EMBEDDED_MESSAGE), None)
    if method == _AS_MESSAGE and inner:
        part.letter = _letter(inner, _EMBEDDED_HDR_OFFSET, charset)
    elif not part.data and method in (*_BY_REFERENCE, _AS_OBJECT):
        part.reason = Reason.UNSUPPORTED if method == _AS_OBJECT else Reason.ELSEWHERE
    return part
