"""Find the printed codes that name a form's edition. Redaction masks their digits like any others.

Only shapes that belong to a form are taken, and only as digests too short to lead back to a number.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from core.redacted import Edition
from core.text import fold
from documents.reading.result import Line

EDGE_ROWS = 4
MOST_DIGITS = 10  # Fewer than a CPF has.
MOST_EDITIONS = 12

_NUMBER_SIGN = r"(?:n[o°.]{1,2}|numero)"
_YEAR = r"(?:19|20)\d\d"
# A product's process, not a broker's registration, which is a person's number and has no year.
_PROCESS = rf"(?<![\d.])\d{{5}}[. ]{{0,2}}\d{{3}}\.?\d{{3}} ?[/.] ?{_YEAR} ?[-–] ?\d\d(?!\d)"
_OLD_PROCESS = r"(?<![\d.])\d{2,3}[.-]\d{5,6}/\d\d(?:-\d\d)?(?!\d)"
_SUSEP = re.compile(rf"{_PROCESS}|{_OLD_PROCESS}|(?<!\d)15414\d{{6}}{_YEAR}\d\d(?!\d)")
_SUSEP_REACH = 200  # Characters after the word, since several processes may follow it.
# A boleto prints its bank's code, then a payment line that begins with it.
_BANK = re.compile(r"(?<![\d.])(\d{3})-[\dx][\s|]{1,5}\1\d\d\.\d{5} ")
_BANK_HINT = re.compile(r"-[\dx][\s|]{1,5}\d{5}\.")  # A pattern that opens with a fixed character is quick.
_DIGIT = re.compile(r"\d")

_MONTH = r"(?:jan|fe[bv]|mar|a[bp]r|ma[iy]|ju[nl]|a[gu][og]|se[pt]|o[uc]t|nov|de[cz])[a-z]{0,6}\.?"
_DATED = rf"(?:{_YEAR}[/.-][01]\d|[01]?\d[/.-](?:{_YEAR}|\d\d)|{_MONTH}(?: de |[ /-]{{1,3}})(?:{_YEAR}|\d\d))"
_CODE = r"(?:[a-z]{1,5}[ .-]?)?\d{1,5}[a-z]?(?:[./-][a-z]{0,3}\d{1,4}[a-z]?){0,3}"
_END = r"(?![\w,]*\d|[./-]\d)"
_CUE = (
    r"(?:form(?:ulario)?|frm|for(?=-)|mod(?:elo)?|rev(?:isao|ision|ised)?|vers(?:ao|ion)"
    r"|ed(?:icao|ition)?(?!\D{0,6}\d{3}\b)"  # Three digits number a periodical.
    r"|ver(?=\.)|v(?=\.? ?\d)|lay-?out|leiaute)"
)
_FORM_CODES = re.compile(
    "|".join(
        [
            # Mod. 4021-3, Rev. 02, Versão: Março/2025, Form 1040 (2021)
            rf"(?<!ano[ /])\b(?P<cue>{_CUE})(?![a-z])[ .:-]{{0,3}}(?:{_NUMBER_SIGN} ?(?=\d{{1,4}}\b))?"
            rf"(?:{_DATED}|{_CODE})(?:[ (–-]{{1,3}}(?:{_DATED}|{_YEAR}))?{_END}",
            # ACORD 125 (2016/03)
            rf"\b(?P<name>[a-z]{{2,8}})[ -]?\d{{1,4}}[a-z]{{0,2}}(?: [a-z]{{2}})? ?\((?:ed\.? ?)?{_DATED}\)",
            # AUT-0231 03/2024
            rf"\b(?P<series>[a-z]{{2,5}})[.-]\d{{2,4}}[ –-]{{1,3}}{_DATED}{_END}",
            # CG 00 01 04 13
            r"\b(?P<line>[a-z]{2}) \d\d \d\d [01]\d \d\d(?! ?\d)",
        ]
    )
)


def find_editions(lines: Sequence[Line]) -> tuple[Edition, ...]:
    """SUSEP process numbers, a boleto's bank, and form codes at the head or foot of a page."""
    text = fold("\n".join([line.text for line in lines]))
    banks = [("bank", code) for code in _BANK.findall(text)] if _BANK_HINT.search(text) else []
    found = dict.fromkeys([*_processes(text), *banks, *_form_codes(lines)])
    return tuple(Edition(_digest(kind), _digest(code)) for kind, code in list(found)[:MOST_EDITIONS])


def _processes(text: str) -> Iterator[tuple[str, str]]:
    for match in _SUSEP.finditer(text) if "susep" in text or "15414" in text else ():
        before = text[max(0, match.start() - _SUSEP_REACH) : match.start()]
        if "susep" in before or match[0].startswith("15414"):
            yield "susep", re.sub(r"\D", "", match[0])


def _form_codes(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    """The codes at a page's head or foot. In the body, the same words describe a car or cite a form."""
    for line in _at_edges(lines):
        text = fold(line.text)
        for match in _FORM_CODES.finditer(text) if _DIGIT.search(text) else ():
            code = re.sub(_NUMBER_SIGN + r"(?= ?\d)|\W", "", match[0])
            # An edition's date may add six digits to its form's number.
            if sum(map(str.isdigit, re.sub(rf"\b{_DATED}\)?$", "", match[0]))) <= MOST_DIGITS:
                yield next(filter(None, match.groups()))[:3], code


def _at_edges(lines: Sequence[Line]) -> Iterator[Line]:
    pages: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        pages[line.page].append(line)
    for page in pages.values():
        rows = [round(line.y / 4) for line in page]
        heights = sorted(set(rows))
        edges = {*heights[:EDGE_ROWS], *heights[-EDGE_ROWS:]}
        for _, index in sorted([(row, index) for index, row in enumerate(rows) if row in edges]):
            yield page[index]


def _digest(text: str) -> int:
    return zlib.crc32(text.encode()) & 0xFFFF
