"""The paragraphs of DOCX and ODT files."""

import email
import email.policy
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from core.decoding import decode_text
from documents.reading.kinds import ZIP_HEADER
from documents.reading.limits import MAX_EMBEDDING_DEPTH, MAX_XML_BYTES
from documents.reading.markup import html_lines, looks_like_html
from documents.reading.result import Problem, UnreadableError

RTF = rb"{\rtf"

_DOCX_BODY = re.compile(r"word/document\d*\.xml")
_DOCX_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_DOCX_MARGINS = re.compile(r"word/(header|footer)\d*\.xml")
_MIME_HEADER = re.compile(rb"(?im)^content-type:\s*(multipart|text)/")
_BREAKS = frozenset({"p", "h", "br", "cr", "line-break"})
_SPACES = {"tab": " ", "s": " ", "noBreakHyphen": "-"}
# Deleted text, comments, field codes, the second copy of a text box, and ODT's notes, which are read apart.
_UNPRINTED = frozenset(
    {"del", "moveFrom", "tracked-changes", "annotation", "Fallback", "binary-data", "scripts", "pPr", "note"}
)


def office_lines(data: bytes) -> list[str]:
    """The body with what is embedded in it, then the notes. The kinds are told apart by their content."""
    return _Reader().body(data, 0)


def margin_lines(data: bytes) -> list[str]:
    """The distinct lines of the headers and footers, as far as they can be read."""
    lines: dict[str, None] = {}
    # Damage here leaves the body readable, and reading the properties reports it.
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for line in _Reader().margins(archive):
            lines[line] = None
    return list(lines)


def part_lines(root: Element, *, mixed: bool, embedded: Mapping[Element, str] | None = None) -> list[str]:
    return "".join(_texts(root, mixed, embedded or {})).split("\n")


class _Reader:
    """Counts what has been expanded, over a file and all that it embeds."""

    def __init__(self) -> None:
        self.room = MAX_XML_BYTES

    def body(self, data: bytes, depth: int) -> list[str]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            if bodies := list(filter(_DOCX_BODY.fullmatch, names)):
                lines = self._docx_part(archive, bodies[0], depth)
                for name in filter(names.__contains__, _DOCX_NOTES):
                    with suppress(ParseError):
                        lines += self._docx_part(archive, name, depth)
                return lines
            if "content.xml" not in names:
                raise UnreadableError(Problem.WRONG_CONTENT)
            content = fromstring(self._expand(archive, "content.xml"))
        parts = [content, *content.iterfind(".//{*}note-body")]
        return [line for part in parts for line in part_lines(part, mixed=True)]

    def margins(self, archive: zipfile.ZipFile) -> Iterator[str]:
        names = archive.namelist()
        for name in sorted(filter(_DOCX_MARGINS.fullmatch, names), key=lambda name: ("footer" in name, name)):
            yield from self._docx_part(archive, name, 0)
        if "styles.xml" in names:
            for page in fromstring(self._expand(archive, "styles.xml")).iterfind(".//{*}master-page"):
                yield from part_lines(page, mixed=True)

    def _docx_part(self, archive: zipfile.ZipFile, name: str, depth: int) -> list[str]:
        root, embedded = fromstring(self._expand(archive, name)), {}
        if chunks := root.findall(".//{*}altChunk"):
            targets = self._targets(archive, name)
            for chunk in chunks:
                if target := next((targets[key] for key in chunk.attrib.values() if key in targets), None):
                    embedded[chunk] = "\n".join(self._embedded(self._expand(archive, target), depth))
        return part_lines(root, mixed=False, embedded=embedded)

    def _targets(self, archive: zipfile.ZipFile, part: str) -> dict[str, str]:
        """The archive's files that a part refers to, by their ids. Nothing outside the archive is fetched."""
        names = {unquote(name).lower(): name for name in archive.namelist()}
        if not (listed := names.get(part.replace("word/", "word/_rels/") + ".rels")):
            return {}
        paths = {
            link.get("Id", ""): posixpath.normpath(posixpath.join("/word", unquote(link.get("Target", ""))))
            for link in fromstring(self._expand(archive, listed))
        }
        return {key: name for key, path in paths.items() if (name := names.get(path[1:].lower()))}

    def _embedded(self, data: bytes, depth: int) -> list[str]:
        """The lines of what Word takes in on opening a file: HTML, a web archive (MHT), text or a DOCX."""
        if data.startswith(ZIP_HEADER):
            if depth == MAX_EMBEDDING_DEPTH:
                raise UnreadableError(Problem.TOO_COMPLEX)
            return self.body(data, depth + 1)
        if data.startswith(RTF):
            return []
        if _MIME_HEADER.search(re.split(rb"\n\r?\n", data.lstrip()[:4096])[0]):
            data = _page_of_archive(data.lstrip())
        text = decode_text(data) or ""
        return html_lines(text) if looks_like_html(text) else text.splitlines()

    def _expand(self, archive: zipfile.ZipFile, name: str) -> bytes:
        self.room -= archive.getinfo(name).file_size
        if self.room < 0:
            raise UnreadableError(Problem.TOO_COMPLEX)
        # With a length, zipfile expands no further, whatever the stream really holds.
        return archive.open(name).read(archive.getinfo(name).file_size)


def _page_of_archive(data: bytes) -> bytes:
    page = email.message_from_bytes(data, policy=email.policy.default).get_body(("html", "plain"))
    content = page.get_payload(decode=True) if page else b""
    return content if isinstance(content, bytes) else b""


def _texts(element: Element, mixed: bool, embedded: Mapping[Element, str]) -> Iterator[str]:
    """An element's printed text. ODT mixes it with elements; DOCX keeps all of it in `t` elements."""
    tag = element.tag.rpartition("}")[2]
    if tag in _UNPRINTED:
        return
    if element in embedded:
        yield f"\n{embedded[element]}\n"
    yield "\n" if tag in _BREAKS else _SPACES.get(tag, "")
    if mixed or tag == "t":
        yield (element.text or "").replace("\n", " ")
    for child in element:
        yield from _texts(child, mixed, embedded)
        if mixed:
            yield (child.tail or "").replace("\n", " ")
    if tag in _BREAKS:
        yield "\n"
