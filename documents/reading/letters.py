"""An e-mail message as plain data, whichever format it came in."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from core.decoding import decode_text

MOST_LEVELS = 8
"""How many forwarded messages and ZIPs may lie around an attachment."""
MOST_FILES = 500
MOST_BYTES = 200 * 2**20
"""Of all of a message's attachments, unpacked."""


class Reason(StrEnum):
    """Why an attachment is no document, besides `archives.Fault`. The values are public reason codes."""

    DECORATION = "decoration"
    SIGNATURE = "signature"
    NO_DOCUMENT = "no_document"
    UNSUPPORTED = "unsupported"
    WINMAIL = "winmail"
    EMPTY = "empty_file"
    DAMAGED = "damaged"
    CUT_SHORT = "cut_short"
    ENCRYPTED = "encrypted_message"
    ELSEWHERE = "not_included"
    TOO_DEEP = "too_deep"
    OVER_LIMIT = "over_limit"


@dataclass(frozen=True)
class Heading:
    sender: str = ""
    subject: str = ""
    sent_at: datetime | None = None
    recipients: str = ""


@dataclass
class Part:
    """A file that a message carries, or a message that it carries in a form that is no file."""

    name: str = ""
    data: bytes = b""
    media_type: str = ""
    content_id: str = ""
    inline: bool = False
    letter: "Letter | None" = None
    reason: Reason | None = None


@dataclass
class Letter:
    heading: Heading
    lines: list[str] = field(default_factory=list)
    html: str = ""
    parts: list[Part] = field(default_factory=list)


def labelled_text(data: bytes, charset: str | None) -> str:
    """Decode text whose label may be wrong. Other text is hardly ever valid UTF-8, so that goes first."""
    with suppress(LookupError, ValueError):
        if codecs.lookup(charset or "").name == "iso8859-1":
            charset = "cp1252"  # What mail programs mean by it.
    for encoding in (charset,) if data.isascii() else ("utf-8", charset):
        with suppress(LookupError, ValueError):
            return data.decode(encoding or "ascii")
    return decode_text(data) or ""
