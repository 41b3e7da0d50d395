"""The text of an HTML page or fragment."""

import re
from html.parser import HTMLParser

CONTENT_ID = "conteudodocumento"
"""Method B's system wraps a document's own text in this element; the rest is the same on every page."""

_HIDDEN = frozenset({"script", "style", "title", "template", "noscript", "xml"})
_BLOCK_NAMES = (
    "address|article|aside|blockquote|body|br|caption|center|dd|div|dl|dt|fieldset|figure|footer|form|"
    "h1|h2|h3|h4|h5|h6|header|hr|html|li|main|nav|ol|p|pre|section|table|tr|ul"
)
_BLOCKS = frozenset(_BLOCK_NAMES.split("|"))
_OTHER_NAMES = "a|b|i|u|em|strong|span|font|img|td|style|script"
# Known names only: plain text has "<ana@example.org>" and "a < b".
_MARKUP = re.compile(
    rf"<(?:!doctype html|/?(?:{_BLOCK_NAMES}|{_OTHER_NAMES})(?:/?>|\s[^<>]*>))",
    re.IGNORECASE,
)
_TAG_OR_STRAY = re.compile(r"<(?:(/?[a-zA-Z][a-zA-Z0-9]*+)[^<>]*+>)?")


def looks_like_html(text: str) -> bool:
    return bool(_MARKUP.search(text))


def html_lines(html: str) -> list[str]:
    """One line a block element; only those inside the content element, where there is one."""
    parser = _Text()
    parser.feed(html.replace("<![", "<!-["))  # The parser raises on Word's marked sections.
    # It stops at a tag or comment that never ends, and would then search the whole rest again for each "<".
    rest, parser.rawdata = parser.rawdata, ""
    parser.feed(_TAG_OR_STRAY.sub(lambda found: f"<{found[1]}>" if found[1] else "&lt;", rest))
    parser.close()
    return "".join(parser.parts[parser.start : parser.end]).split("\n")


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.start: int | None = None
        self.end: int | None = None
        self.content_tag = ""
        self.depth = 0
        self.hidden_by = ""
        self.preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.depth:
            self.depth += tag == self.content_tag
        elif self.start is None and (dict(attrs).get("id") or "").strip().lower() == CONTENT_ID:
            self.start, self.content_tag, self.depth = len(self.parts), tag, 1
        if tag == "body":
            self.hidden_by = ""
        elif tag in _HIDDEN and not self.hidden_by:
            self.hidden_by = tag
        self.preformatted |= tag == "pre"
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if self.depth and tag == self.content_tag:
            self.depth -= 1
            if not self.depth:
                self.end = len(self.parts)
        if tag == self.hidden_by:
            self.hidden_by = ""
        self.preformatted &= tag != "pre"
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            self.parts.append(data if self.preformatted else data.replace("\n", " "))

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n")
        elif tag in ("td", "th"):
            self.parts.append(" ")
