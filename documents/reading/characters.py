"""The characters that a page prints, placed exactly as pdfplumber places them. Runs in the child.

pdfplumber spends most of its time on drawings, colours and a dictionary for each character. So a
page's instructions are cut down to those about text before pdfminer, its engine, follows them. A page with
anything unusual in it is left to pdfplumber itself.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from pdfminer.pdfdevice import PDFDevice
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.pdftypes import dict_value, stream_value
from pdfminer.psparser import ESC_STRING, LIT, literal_name
from pdfminer.utils import mult_matrix

from documents.reading.fonts import Letters, load_font
from documents.reading.limits import MAX_PAGE_CHARACTERS

_PLAIN, _NAME = rb"[^()\\]*", rb"[^\s/%\[\]()<>{}]*"
_STRING = rb"\(%s(?:(?:\\.|\(%s(?:\\.%s)*\))%s)*\)" % ((_PLAIN,) * 4)
_IMAGE = rb"BI\s(?:[-\w\s/.\[\]]|<<|>>){0,300}?\sID\s.*?(?:EI\s|\Z)"
# Any numbers, then an inline image, an operator or a name, a string, a comment, a bracket, or else all the
# rest. Taking the rest keeps the search from starting again at each bracket of a string that never ends.
_TOKEN = re.compile(
    rb"([-+.\d\s]*)(%s|[A-Za-z/]%s|%s|<[\da-fA-F\s]*>|%%[^\r\n]*|<<|>>|[][']|.*)" % (_IMAGE, _NAME, _STRING),
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_NAME_ESCAPE = re.compile(rb"#(.{0,2})")
_IMAGE_END = re.compile(rb"(?<!E)(?<!EI)EI\s\Z")
# With the number of operands that each takes.
_FOLLOWED = {
    **dict.fromkeys([b"q", b"Q", b"BT", b"T*"], 0),
    **dict.fromkeys([b"Tc", b"Tw", b"Tz", b"TL", b"Ts", b"Tj", b"TJ", b"'", b"Do"], 1),
    **dict.fromkeys([b"Td", b"TD", b"Tf"], 2),
    **dict.fromkeys([b"cm", b"Tm"], 6),
}
_METHODS = {name: "do_" + name.decode().replace("*", "_a").replace("'", "_q") for name in _FOLLOWED}
_IGNORED = frozenset(
    b"m l c v y h re S s f F f* B B* b b* n W W* w J j M d ri i gs sh CS cs SC SCN sc scn G g RG rg K k"
    b" ET Tr MP DP BMC BDC EMC BX EX".split()
)
_IN_PROPERTIES = frozenset([b"<<", b">>", b"true", b"false", b"null"])
_DEEPEST_FORM = 20


class Characters(NamedTuple):
    """In the order in which they are drawn, in points from the top left of the displayed page."""

    texts: list[str]
    boxes: np.ndarray  # The rows are left, top, right and bottom.
    origins: np.ndarray  # The rows are across and down.
    slants: np.ndarray  # Degrees anticlockwise.


class _UnusualError(Exception):
    """The page has vertical writing, or an instruction that is rare or malformed."""


def characters_of(page: Any) -> Characters:
    """Of one of pdfplumber's pages."""
    try:
        texts, table = _followed(page)
    except MemoryError:
        raise
    except Exception:  # Whatever it was, pdfplumber has the last word.
        texts, table = _by_pdfplumber(page)
    left, top = page.bbox[:2]
    table = table[:, :MAX_PAGE_CHARACTERS]
    a, b, x, y = table[4:]
    boxes = table[:4] - np.array([[left], [top], [left], [top]])
    origins = np.array([x, page.height - y])
    return Characters(texts[:MAX_PAGE_CHARACTERS], boxes, origins, np.degrees(np.arctan2(b, a)))


def _by_pdfplumber(page: Any) -> tuple[list[str], np.ndarray]:
    rows = [(c["x0"], c["top"], c["x1"], c["bottom"], *c["matrix"][:2], *c["matrix"][4:]) for c in page.chars]
    return [char["text"] for char in page.chars], np.array(rows, float).reshape(-1, 8).T


def _followed(page: Any) -> tuple[list[str], np.ndarray]:
    """The same table. The sums are in pdfminer's order, so that they are rounded alike."""
    printed = _Printed(page.pdf.rsrcmgr)
    _Interpreter(page.pdf.rsrcmgr, printed).process_page(page.page_obj)
    strings = np.array(printed.strings, float).reshape(-1, 10)
    counts = np.diff(strings[:, 9], prepend=0).astype(int)
    a, b, c, d, e, f, y, low, high, _end = np.repeat(strings, counts, axis=0).T
    x, advance = np.array(printed.starts, float), np.array(printed.advances, float)
    e, f = x * a + y * c + e, x * b + y * d + f
    corners = [(along, up) for along in (0, advance) for up in (low, high)]
    xs = np.array([a * along + c * up + e for along, up in corners]) + page.mediabox[0]
    ys = page.height - np.array([b * along + d * up + f for along, up in corners]) + page.mediabox[1]
    return printed.texts, np.array([xs.min(0), ys.min(0), xs.max(0), ys.max(0), a, b, e, f])


def _instructions(content: bytes) -> Iterator[tuple[bytes, list[Any]]]:
    """Each operator that bears on text, with its operands."""
    operands: list[Any] = []
    outer: list[list[Any]] = []
    # A lone bracket is added, so that the last token is more than that if it is the unusual rest.
    *tokens, (_numbers, rest), _end = _TOKEN.findall(content + b"\n(")
    if rest != b"(":
        raise _UnusualError
    for numbers, token in tokens:
        if token in _IGNORED and not outer:
            operands = []
            continue
        if numbers:
            operands += map(float, numbers.split())
        first = token[:1]
        if first == b"(":
            operands.append(_ESCAPE.sub(_unescaped, token[1:-1]) if b"\\" in token else token[1:-1])
        elif _FOLLOWED.get(token) == len(operands) and not outer:
            yield token, operands
            operands = []
        elif first == b"<" and token != b"<<":
            operands.append(bytes.fromhex(token[1:-1].decode()))
        elif first == b"[":
            outer.append(operands)
            operands = []
        elif first == b"]" and outer:
            operands = [*outer.pop(), operands]
        elif first == b"/":
            operands.append(LIT(_NAME_ESCAPE.sub(_unescaped_name, token[1:]).decode()))
        elif _is_plain_image(token) and not (operands or outer):
            continue
        elif first != b"%" and token not in _IN_PROPERTIES:
            raise _UnusualError


def _unescaped(match: re.Match[bytes]) -> bytes:
    code = int(match[1], 8) if match[1][:1] in b"01234567" else ESC_STRING.get(match[1])
    return b"" if code is None else bytes([code])


def _unescaped_name(match: re.Match[bytes]) -> bytes:
    return bytes([int(match[1], 16)])


def _is_plain_image(token: bytes) -> bool:
    """Whether it is an inline image whose end pdfminer finds at the same place."""
    settings = token.partition(b"ID")[0]
    return (
        token[:2] == b"BI"
        and b"85" not in b"".join(re.findall(rb"/A\w+", settings))
        and bool(_IMAGE_END.search(token[-5:]))
    )


class _Printed(PDFDevice):
    """What a page and its forms have printed."""

    def __init__(self, resources: Any) -> None:
        super().__init__(resources)
        self.texts: list[str] = []
        self.starts: list[float] = []
        self.advances: list[float] = []
        # For each string: its matrix, its baseline, its letters' low and high edges, and where its texts end.
        self.strings: list[tuple[float, ...]] = []
        self.fonts: dict[PDFFont, Letters] = {}
        self.depth = 0


class _Interpreter(PDFPageInterpreter):
    device: _Printed

    def init_resources(self, resources: dict[Any, Any]) -> None:
        """Fonts are loaded as they are chosen, since a page may list all those of its file."""
        listed = dict_value(resources or {})
        super().init_resources({"XObject": listed.get("XObject", {})})
        self.resources, self._fonts = resources, dict_value(listed.get("Font", {}))

    def execute(self, streams: Sequence[object]) -> None:
        if self.device.depth > _DEEPEST_FORM:
            raise _UnusualError
        self.device.depth += 1
        for name, operands in _instructions(b"\n".join(stream_value(one).get_data() for one in streams)):
            getattr(self, _METHODS[name])(*operands)
        self.device.depth -= 1

    def get_current_state(self) -> Any:
        return self.ctm, self.textstate.copy(), self.graphicstate

    def do_Tf(self, fontid: Any, fontsize: Any) -> None:
        if (name := literal_name(fontid)) not in self.fontmap and name in self._fonts:
            self.fontmap[name] = load_font(self.rsrcmgr, self._fonts[name])
        super().do_Tf(fontid, fontsize)

    def do_TJ(self, seq: Any) -> None:
        state, printed = self.textstate, self.device
        if (font := state.font) is None or printed.ctm is None:
            return
        if font not in printed.fonts:
            if font.is_vertical():
                raise _UnusualError
            printed.fonts[font] = Letters(font)
        letters, size, scaling = printed.fonts[font], state.fontsize, state.scaling * 0.01
        spacing = state.charspace * scaling
        word_spacing = 0 if font.is_multibyte() else state.wordspace * scaling
        texts, starts, advances = printed.texts, printed.starts, printed.advances
        (x, y), shift, gap = state.linematrix, 0.001 * size * scaling, 0.0
        for item in seq:
            if isinstance(item, float):
                x, gap = x - item * shift, spacing
            elif isinstance(item, bytes):
                for code in font.decode(item):
                    text, width = letters[code]
                    x, gap, advance = x + gap, spacing, width * size * scaling
                    texts.append(text)
                    starts.append(x)
                    advances.append(advance)
                    x += advance
                    if code == 32:
                        x += word_spacing
        state.linematrix = x, y
        low = font.get_descent() * size + state.rise
        printed.strings.append((*mult_matrix(state.matrix, printed.ctm), y, low, low + size, len(texts)))
