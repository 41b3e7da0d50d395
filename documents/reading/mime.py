"""Parsing an EML file, in the child."""

import codecs
import re
from contextlib import suppress
from datetime import UTC, datetime
from email import errors
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from documents.reading.letters import Heading, Letter, Part, Reason, labelled_text
from documents.reading.markup import html_lines
from documents.reading.result import Problem, UnreadableError

MESSAGE_TYPE = "message/rfc822"

_KNOWN_HEADERS = ("from", "to", "subject", "date", "received", "message-id", "content-type")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
_HEADER = re.compile(rb"^[!-9;-~]+:", re.MULTILINE)
_STRAY_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]+:)")
_BLANK_LINE = re.compile(rb"\r?\n\r?\n|\r\r")
_MBOX_LINE = re.compile(rb"^From \S+ +\w{3},? .*\d\d:\d\d.*\n(?=[!-9;-~]+:)", re.MULTILINE)
# Exchange makes a file of each piece of text that follows an attachment.
_BODY_PIECE = re.compile(r"ATT\d+\.(?:txt|html?)", re.IGNORECASE)
_CUT = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)


class _Entity(Message):
    def get_content_maintype(self) -> str:
        """Leave a forwarded message as bytes: the parser would not undo its Base64, nor bound its depth."""
        main = super().get_content_maintype()
        return "application" if main == "message" else main


class _Lenient(Compat32):
    """The newer policies raise on several kinds of malformed header."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value.replace("\r", "").replace("\n", "")
        return value if value.isascii() else labelled_text(value.encode("utf-8", "surrogateescape"), "cp1252")


def parse_eml(data: bytes) -> Letter:
    """Raises UnreadableError for what is no message. An mbox's later messages count as forwarded ones."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    data, later = data.removeprefix(codecs.BOM_UTF8).lstrip(), []
    if _MBOX_LINE.match(data):
        data, *later = _MBOX_LINE.split(data)[1:]
    message = _parsed(_mended(data))
    if not any(name in message for name in _KNOWN_HEADERS):
        raise UnreadableError(Problem.WRONG_CONTENT)
    recipients = ", ".join(value for name in ("to", "cc", "bcc") for value in message.get_all(name, ()))
    heading = Heading(
        header_text(message.get("from") or message.get("sender", "")).replace('"', ""),
        header_text(message.get("subject", "")),
        _date(message),
        header_text(recipients).replace('"', ""),
    )
    letter = Letter(heading)
    letter.lines = _read(message, letter)
    if any(isinstance(defect, _CUT) for defect in message.defects):
        letter.parts.append(Part(reason=Reason.CUT_SHORT))
    letter.parts += [Part(data=one, media_type=MESSAGE_TYPE) for one in later]
    return letter


def header_text(value: str) -> str:
    """Undo RFC 2047, also inside a file's name, where mail programs use it against the standard."""

    def decoded(words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except (errors.HeaderParseError, ValueError):
            return words[0]
        return "".join(
            piece if isinstance(piece, str) else labelled_text(piece, (charset or "").partition("*")[0])
            for piece, charset in pieces
        )

    return " ".join(_ENCODED_WORDS.sub(decoded, value[:20_000]).split())


def is_body_piece(name: str) -> bool:
    return bool(_BODY_PIECE.fullmatch(name))


def _parsed(data: bytes) -> Message:
    """Feed the parser in pieces. Given all at once, it makes a copy of four bytes a character."""
    parser = BytesFeedParser(_Entity, policy=_Lenient())
    for at in range(0, len(data), 2**16):
        parser.feed(data[at : at + 2**16])
    return parser.close()


def _mended(data: bytes) -> bytes:
    """Fold stray lines into the header above. The parser would take all after them for the body."""
    if not (end := _BLANK_LINE.search(data)) or not (first := _HEADER.search(data, 0, end.start())):
        return data
    head = data[first.start() : end.start()]
    mended = _STRAY_LINE.sub(b"\n ", head)
    return data if not first.start() and mended == head else mended + data[end.start() :]


def _date(message: Message) -> datetime | None:
    """The sender's, or else that of the last server on its way."""
    for text in (message.get("date", ""), message.get("received", "").rpartition(";")[2]):
        with suppress(ValueError, OverflowError, IndexError):
            date = parsedate_to_datetime(text)
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None


def _read(entity: Message, letter: Letter) -> list[str]:
    """Give the entity's text, and add its files to the letter."""
    media_type = entity.get_content_type()
    if media_type == "multipart/encrypted":
        letter.parts.append(Part(reason=Reason.ENCRYPTED))
        return []
    if entity.is_multipart() and media_type != "message/delivery-status":
        texts = [_read(inner, letter) for inner in entity.get_payload() if isinstance(inner, Message)]
        if media_type == "multipart/alternative":  # The plain one may only say that the other exists.
            return max(texts, key=lambda lines: len("".join("".join(lines).split())), default=[])
        return [line for lines in texts for line in lines]
    payload = entity.get_payload(decode=True)
    data, name = payload if isinstance(payload, bytes) else b"", _name(entity)
    attached = entity.get_content_disposition() == "attachment"
    # A part with no type counts as text, whatever it holds.
    is_text = media_type in ("text/plain", "text/html") and not data.startswith(b"%PDF-")
    if is_text and (not (name or attached) or is_body_piece(name)):
        text = labelled_text(data, entity.get_content_charset())
        letter.html += text if media_type == "text/html" else ""
        return html_lines(text) if media_type == "text/html" else text.splitlines()
    part = Part(name, data, media_type, entity.get("content-id", "").strip(" <>"), not attached)
    if media_type in ("message/external-body", "message/partial"):
        part.reason = Reason.ELSEWHERE
    elif media_type.startswith("multipart/") or any(
        isinstance(defect, errors.InvalidBase64LengthDefect) for defect in entity.defects
    ):
        part.reason = Reason.DAMAGED
    letter.parts.append(part)
    return []


def _name(entity: Message) -> str:
    for key, header in (("filename", "content-disposition"), ("name", "content-type")):
        with suppress(TypeError, ValueError):  # Continuations that are numbered wrongly.
            spellings = [value for name, value in entity.get_params([], header) if name.lower() == key]
            for value in reversed(spellings):  # The RFC 2231 form comes last, and wins over a plain one.
                if isinstance(value, tuple):
                    text = value[2].strip('"')
                    raw = text.encode("latin-1") if max(text, default="") <= "\xff" else text.encode()
                    value = labelled_text(raw, value[0])
                if value:
                    return header_text(value)
    return ""
