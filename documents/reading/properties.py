"""What a file says apart from its pages: properties, comments, bookmarks and the like. Runs in the child."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from core.decoding import decode_text
from documents.reading.cleaning import clean_text
from documents.reading.kinds import Kind
from documents.reading.limits import MAX_PROPERTY_CHARACTERS, MAX_XML_BYTES
from documents.reading.office import RTF, part_lines

# What a program wrote about itself or about the file would only make a search for a year find everything.
_TECHNICAL = re.compile(
    r"(Producer|Trapped|(Creation|Create|Mod|Modify|Metadata)Date|(\w*Document|Instance|instance|document)ID"
    r"|CreatorTool|softwareAgent|PDFVersion|Thumbnails|when|format|about|lang|type|created|modified|revision"
    r"|lastPrinted|Application|AppVersion|TotalTime|Pages|Words|Characters\w*|Lines|Paragraphs|generator"
    r"|(creation-|print-)?date|editing-\w+|document-statistic|fmtid|pid|PTEX\..*)"
)
_PDF_BRANCHES = ("Pages", "Kids", "Annots", "AcroForm", "Fields", "V", "A", "FS", "Outlines", "First", "Next")
_PDF_ATTACHMENTS = ("Names", "EmbeddedFiles")
_PDF_TEXTS = ("Contents", "Subj", "V", "Name", "Title", "URI", "F", "UF", "Desc", "ContactInfo")
_PASSWORD_FIELD = 1 << 13
_SIGNER = re.compile(rb"[A-Z][A-Z .&'-]{2,200}:\d{11,14}")  # The holder of an ICP-Brasil certificate.
_OFFICE_PROPERTIES = re.compile(r"docProps/\w+\.xml|meta\.xml")
_OFFICE_BODY = re.compile(r"word/document\d*\.xml|content\.xml")
_OFFICE_ASIDES = re.compile(r"word/(comments|header|footer|footnotes|endnotes)\d*\.xml|styles\.xml")


def properties(data: bytes, kind: str) -> bytes:
    """The distinct lines, and whether they are all there is."""
    read = {Kind.PDF: _of_pdf, Kind.HTML: _of_html, Kind.ENVELOPE: _of_envelope}.get(Kind(kind), _of_office)
    lines: dict[str, None] = {}
    room = MAX_PROPERTY_CHARACTERS
    try:
        for text in read(data):
            if (line := clean_text(text[: room + 1])) and line not in lines:
                lines[line] = None
                if (room := room - len(line)) < 0:
                    break
    except Exception:  # The parsers raise a dozen kinds, and what they gave until then still counts.
        room = -1
    return json.dumps([list(lines), room >= 0]).encode()


def _of_pdf(data: bytes) -> Iterator[str]:
    # PDFium exposes neither the catalog nor the keys of the document information.
    from pdfminer.pdfdocument import PDFDocument
    from pdfminer.pdfparser import PDFParser
    from pdfminer.pdftypes import PDFStream, resolve1

    document = PDFDocument(PDFParser(io.BytesIO(data)))
    for info in document.info:
        for key, value in info.items():
            yield from () if _TECHNICAL.fullmatch(key) else _strings(resolve1(value))
    streams = [document.catalog.get("Metadata")]
    for node in _dictionaries(document.catalog):
        flags = resolve1(node.get("Ff"))
        if isinstance(flags, int) and flags & _PASSWORD_FIELD:
            continue
        if "ByteRange" in node and isinstance(signature := resolve1(node.pop("Contents", None)), bytes):
            yield from map(bytes.decode, _SIGNER.findall(signature))
        is_comment = "Rect" in node and "FT" not in node and "Parent" not in node  # Its T is its author.
        for key in (*_PDF_TEXTS, *("T",) * is_comment):
            yield from () if key == "Contents" and "Rect" not in node else _strings(resolve1(node.get(key)))
        if isinstance(packets := resolve1(node.get("XFA")), list) and b"datasets" in packets:
            streams.append(packets[packets.index(b"datasets") + 1])
    for stream in map(resolve1, streams):
        if isinstance(stream, PDFStream) and (xml := stream.get_data().strip(b"\0 \r\n")):
            yield from _values(fromstring(xml))


def _dictionaries(catalog: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Those of the pages, annotations, fields, bookmarks and attachments, each once."""
    from pdfminer.pdftypes import PDFObjRef, resolve1

    pending: list[Any] = [catalog]
    seen = set()
    while pending:
        node = pending.pop()
        if isinstance(node, PDFObjRef) and node.objid not in seen:
            seen.add(node.objid)
            pending.append(resolve1(node))
        elif isinstance(node, list):
            pending.extend(reversed(node))
        elif isinstance(node, dict):
            yield node
            pending.extend(node[key] for key in (*_PDF_BRANCHES, *_PDF_ATTACHMENTS) if key in node)


def _strings(value: object) -> Iterator[str]:
    """Many programs write UTF-8 with no mark, where the standard asks for its own encoding."""
    from pdfminer.utils import decode_text as decode_pdf_text

    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, bytes):
            try:
                yield item.decode("utf-8-sig")
            except UnicodeDecodeError:
                yield item.decode("utf-16", "ignore") if item[:2] == b"\xff\xfe" else decode_pdf_text(item)


def _of_envelope(data: bytes) -> Iterator[str]:
    from documents.reading.envelopes import signers

    return signers(data)


def _of_office(data: bytes) -> Iterator[str]:
    room = MAX_XML_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in sorted(archive.namelist(), key=lambda name: not _OFFICE_PROPERTIES.fullmatch(name)):
            if not any(part.fullmatch(name) for part in (_OFFICE_PROPERTIES, _OFFICE_BODY, _OFFICE_ASIDES)):
                continue
            xml = archive.open(name).read(room)  # A part that is cut short does not parse.
            room -= len(xml)
            root, is_odt = fromstring(xml), "/" not in name
            if _OFFICE_PROPERTIES.fullmatch(name):
                yield from _values(root)
            elif _OFFICE_ASIDES.fullmatch(name):
                yield from part_lines(root, mixed=is_odt)
            for element in root.iter():
                yield from (value for key, value in element.items() if _local(key) == "author")
                if _local(element.tag) in ("annotation", "changed-region", "del"):
                    yield " ".join(element.itertext()) if is_odt else "".join(element.itertext())
        parts = (name for name in archive.namelist() if re.fullmatch(r"word/[^/]+", name))
        if any(archive.open(name).read(len(RTF)) == RTF for name in parts):
            raise NotImplementedError("Embedded RTF is not read, so the index has a gap.")


def _values(element: Element) -> Iterator[str]:
    """XMP writes a property as an element or as an attribute."""
    if not _TECHNICAL.fullmatch(_local(element.tag)):
        if _local(element.tag) in ("Description", "li"):
            yield from (value for key, value in element.items() if not _TECHNICAL.fullmatch(_local(key)))
        yield element.text or ""
        for child in element:
            yield from _values(child)


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _of_html(data: bytes) -> Iterator[str]:
    parser = _Head()
    parser.feed((decode_text(data) or "").replace("<![", "<!-["))  # It raises on Word's marked sections.
    yield from parser.texts


class _Head(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        if tag == "meta" and (named.get("name") or "viewport").lower() not in ("viewport", "generator"):
            self.texts.append(named.get("content") or "")

    def handle_data(self, data: str) -> None:
        if self.lasttag == "title":
            self.texts.append(data)


OPERATIONS: dict[str, Callable[..., bytes]] = {"properties": properties}
