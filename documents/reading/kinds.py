"""The kinds of file that can be read."""

import base64
import re
from enum import StrEnum
from pathlib import PurePosixPath

from documents.reading.limits import HEAD_BYTES


class Kind(StrEnum):
    PDF = "pdf"
    HTML = "html"
    DOCX = "docx"
    ODT = "odt"
    TEXT = "text"
    JPEG = "jpeg"
    PNG = "png"
    TIFF = "tiff"
    HEIC = "heic"
    ENVELOPE = "p7s"
    EML = "eml"
    MSG = "msg"


MEDIA_TYPES = {
    Kind.PDF: "application/pdf",
    Kind.HTML: "text/html",
    Kind.DOCX: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    Kind.ODT: "application/vnd.oasis.opendocument.text",
    Kind.TEXT: "text/plain",
    Kind.JPEG: "image/jpeg",
    Kind.PNG: "image/png",
    Kind.TIFF: "image/tiff",
    Kind.HEIC: "image/heic",
    Kind.ENVELOPE: "application/pkcs7-mime",
    Kind.EML: "message/rfc822",
    Kind.MSG: "application/vnd.ms-outlook",
}
MESSAGES = (Kind.EML, Kind.MSG)
IMAGES = (Kind.JPEG, Kind.PNG, Kind.TIFF, Kind.HEIC)
CONVERTED = (*IMAGES, Kind.ENVELOPE)
"""The kinds that are read through a PDF made from them."""
PAGED = (Kind.PDF, *CONVERTED)
"""The kinds that have fixed pages, and so a template."""
_SUFFIXES = {
    **dict.fromkeys(("html", "htm", "xhtml"), Kind.HTML),
    **dict.fromkeys(("txt", "text", "md"), Kind.TEXT),
    "docx": Kind.DOCX,
    "odt": Kind.ODT,
    "eml": Kind.EML,
    "msg": Kind.MSG,
}
_PAGED_SUFFIXES = ("pdf", "jpg", "jpeg", "jfif", "png", "tif", "tiff", "heic", "heif", "p7s", "p7m")
_SIGNATURES = {
    Kind.PDF: re.compile(rb"\s*%PDF-"),
    Kind.JPEG: re.compile(rb"\xff\xd8\xff"),
    Kind.PNG: re.compile(rb"\x89PNG\r\n\x1a\n"),
    Kind.TIFF: re.compile(rb"II[*+]\0|MM\0[*+]"),
    Kind.HEIC: re.compile(rb"(?s)\0\0..ftyp(?:he[iv][cxms]|m[is]f1(?!.{4,36}avi[fs]))"),
}
_OTHER_IMAGE = re.compile(
    rb"(?s)GIF8[79]a|RIFF....WEBP|BM....\0{4}....[\x0c-\x7c]\0\0\0|\0\0..ftyp.{0,40}avi[fs]"
)
# A sequence that begins with the identifier of PKCS #7's types of content, or of S/MIME's.
_DER_ENVELOPE = re.compile(
    rb"(?s)\x30.{1,5}\x06(?:\x09\x2a\x86H\x86\xf7\r\x01\x07|\x0b\x2a\x86H\x86\xf7\r\x01\t\x10\x01)"
)
_BASE64 = re.compile(rb"\s*(?:-----BEGIN [^-\r\n]*-----\s+)?([A-Za-z0-9+/]{32})")
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(rb"(?im)^(?:received|return-path|delivered-to|message-id|from):")
_SMIME_HEADER = re.compile(rb"(?im)^content-type:\s*application/(?:x-)?pkcs7-")
ZIP_HEADER, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OUTLOOK_STREAMS = [name.encode("utf-16-le") for name in ("__substg1.0_", "__nameid_version1.0")]


def kind_of(filename: str, head: bytes) -> Kind:
    """A file's kind, by its first `HEAD_BYTES` bytes or else its suffix. The rest is tried as a PDF."""
    found, named = kind_by_content(head), _SUFFIXES.get(filename.rpartition(".")[2].lower())
    if found is Kind.EML and named not in MESSAGES:  # A text may well begin by quoting a message.
        return named or found
    return found or named or Kind.PDF


def is_taken(filename: str, head: bytes) -> bool:
    """Whether a file is of a kind that is read, so that it is worth making a document of."""
    return bool(head) and (kind_of(filename, head) is not Kind.PDF or looks_like_pdf(head))


def has_pages(head: bytes) -> bool:
    """Whether a file is a PDF, an image or a signature envelope, and so can have a template."""
    return kind_by_content(head) in PAGED or looks_like_pdf(head)


def has_paged_name(filename: str) -> bool:
    """As `has_pages`, for a file whose content is not at hand."""
    return PurePosixPath(filename).suffix[1:].lower() in _PAGED_SUFFIXES


def kind_by_content(data: bytes) -> Kind | None:
    """The kind that a file's first bytes announce. Nothing is parsed, so any process may ask."""
    head = data[:HEAD_BYTES]
    if found := next((kind for kind, signature in _SIGNATURES.items() if signature.match(head)), None):
        return found
    if head.startswith(_COMPOUND_FILE):
        return Kind.MSG if any(name in head for name in _OUTLOOK_STREAMS) else None
    text = head.removeprefix(b"\xef\xbb\xbf")
    encoded = _BASE64.match(text)
    if is_der_envelope(base64.b64decode(encoded[1]) if encoded else head):
        return Kind.ENVELOPE
    headers = found_headers[0] if (found_headers := _HEADERS.match(text)) else b""
    if _MAIL_HEADER.search(headers) and headers.count(b"\n") > 2:
        return Kind.EML
    return Kind.ENVELOPE if _SMIME_HEADER.search(headers) else None


def looks_like_pdf(head: bytes) -> bool:
    """Tell from a file's first `HEAD_BYTES` bytes whether it is worth opening as a PDF."""
    # A message or an Office file may show the header of a PDF inside it.
    holder = head.startswith(_COMPOUND_FILE) or kind_by_content(head) in (*MESSAGES, *IMAGES)
    return shows_pdf(head) and not holder


def shows_pdf(head: bytes) -> bool:
    """Whether PDFium may open it. Earlier releases stored every such file as a PDF."""
    # An uncompressed archive shows the header of the first PDF inside it.
    return b"%PDF-" in head[:HEAD_BYTES] and not head.startswith(ZIP_HEADER)


def is_der_envelope(head: bytes) -> bool:
    return bool(_DER_ENVELOPE.match(head))


def is_other_image(head: bytes) -> bool:
    """WebP, GIF, BMP and AVIF, which are refused by name."""
    return bool(_OTHER_IMAGE.match(head))
