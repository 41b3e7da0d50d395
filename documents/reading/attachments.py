"""What opening a message gives, and how it crosses from the child to its parent."""

import json
import struct
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

from documents.reading.client import run_in_child
from documents.reading.letters import Heading

_LENGTH = struct.Struct("!I")


@dataclass(frozen=True)
class Found:
    """A file of the message, however deep it lay. One with no `reason` is a document."""

    path: str  # Its name, after those of the ZIPs and folders around it.
    size: int
    reason: str
    forwarded: Heading | None  # The innermost forwarded message around it.
    data: bytes | memoryview = b""


@dataclass(frozen=True)
class Opened:
    heading: Heading
    files: list[Found]


def open_message(data: bytes, most_bytes: int) -> Opened:
    """Open an EML or an MSG whose files may have `most_bytes` each. Raises UnreadableError."""
    reply = memoryview(run_in_child("open_message", data, most_bytes=most_bytes))
    at = _LENGTH.size + _LENGTH.unpack_from(reply)[0]
    heading, rows = json.loads(bytes(reply[_LENGTH.size : at]))
    files = []
    for path, size, reason, forwarded, length in rows:
        files.append(Found(path, size, reason, forwarded and _heading(forwarded), reply[at : at + length]))
        at += length
    return Opened(_heading(heading), files)


def packed(opened: Opened) -> bytes:
    rows = [
        [one.path, one.size, one.reason, one.forwarded and astuple(one.forwarded), len(one.data)]
        for one in opened.files
    ]
    index = json.dumps([astuple(opened.heading), rows], default=datetime.isoformat).encode()
    return b"".join([_LENGTH.pack(len(index)), index, *(one.data for one in opened.files)])


def _heading(row: list[Any]) -> Heading:
    sender, subject, sent_at, recipients = row
    return Heading(sender, subject, sent_at and datetime.fromisoformat(sent_at), recipients)
