"""The kinds of file that can be read."""

from enum import StrEnum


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
PAGED = (Kind.PDF,)
"""The kinds that have fixed pages, and so a template."""
_SUFFIXES = {
    **dict.fromkeys(("html", "htm", "xhtml"), Kind.HTML),
    **dict.fromkeys(("txt", "text", "md"), Kind.TEXT),
    "docx": Kind.DOCX,
    "odt": Kind.ODT,
    "eml": Kind.EML,
    "msg": Kind.MSG,
}


def kind_of(filename: str, head: bytes) -> Kind:
    """A PDF is one under any name. Other kinds need their suffix; the rest is tried as a PDF."""
    if head.lstrip().startswith(b"%PDF-"):
        return Kind.PDF
    return _SUFFIXES.get(filename.rpartition(".")[2].lower(), Kind.PDF)
