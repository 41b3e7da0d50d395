"""The paragraphs of DOCX and ODT files."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from documents.reading.limits import MAX_XML_BYTES
from documents.reading.result import Problem, UnreadableError

_DOCX_BODY = re.compile(r"word/document\d*\.xml")
_DOCX_HEADER = re.compile(r"word/header\d*\.xml")
_BREAKS = frozenset({"p", "h", "br", "cr", "line-break"})
_SPACES = {"tab": " ", "s": " ", "noBreakHyphen": "-"}
# Deleted text, comments, field codes, and the second copy of a text box.
_UNPRINTED = frozenset(
    {"del", "moveFrom", "tracked-changes", "annotation", "Fallback", "binary-data", "scripts", "pPr"}
)


def office_lines(data: bytes) -> list[str]:
    """Told apart by their content, so a file saved under the other suffix is read too."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if body := list(filter(_DOCX_BODY.fullmatch, names)):
            parts = [*sorted(filter(_DOCX_HEADER.fullmatch, names))[:3], body[0]]
        elif "content.xml" in names:
            parts = ["content.xml"]
        else:
            raise UnreadableError(Problem.WRONG_CONTENT)
        if sum(archive.getinfo(part).file_size for part in parts) > MAX_XML_BYTES:
            raise UnreadableError(Problem.TOO_COMPLEX)
        # With a length, zipfile expands no further, whatever the stream really holds.
        roots = [fromstring(archive.open(part).read(MAX_XML_BYTES)) for part in parts]
    return [line for root in roots for line in part_lines(root, mixed=not body)]


def part_lines(root: Element, *, mixed: bool) -> list[str]:
    return "".join(_texts(root, mixed)).split("\n")


def _texts(element: Element, mixed: bool) -> Iterator[str]:
    """ODT mixes text with elements; DOCX keeps all of it in `t` elements."""
    tag = element.tag.rpartition("}")[2]
    if tag in _UNPRINTED:
        return
    yield "\n" if tag in _BREAKS else _SPACES.get(tag, "")
    if mixed or tag == "t":
        yield (element.text or "").replace("\n", " ")
    for child in element:
        yield from _texts(child, mixed)
        if mixed:
            yield (child.tail or "").replace("\n", " ")
    if tag in _BREAKS:
        yield "\n"
