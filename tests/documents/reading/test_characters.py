"""The short way to a page's characters gives what pdfplumber gives."""

import io
import random

import numpy as np
import pdfplumber
import pytest

from documents.reading import characters
from documents.reading.nearby import near_pairs

TABLES = {
    "plain": b"2 beginbfchar <41> <00C7> <42> <00660069> endbfchar"
    b" 2 beginbfrange <61> <7a> <0041> <62> <63> <00FF> endbfrange",
    "listed": b"1 beginbfrange <41> <42> [<0058> <0059>] endbfrange",
}
STRINGS = [b"(ABC abc)", b"(a(b)c)", b"(\\(\\101\\n\\\\\\q)", b"(a\\\r\nb)", b"()", b"<4142 20>", b"(%z])"]
MALFORMED = [
    *(
        b"(open",
        b")",
        b"]",
        b"[",
        b"<4",
        b"<414>",
        b"(((a)))",
        b"(\\777)",
        b"1 2 3 Td",
        b"Tj",
        b"5 Tj",
        b"{ }",
    ),
    *(b"1.2.3 Tc", b"--4 Tw", b"5-3 Td", b". Tz", b"/F1 Tf", b"(a) 1 Td", b'1 2 (a) "', b"\0", b"new", b"/#"),
    *(
        b"BI /W 1 ID EEI (a) Tj EI",
        b"BI /W 1 /F /A85 ID EI (a) Tj ~> EI",
        b"BI /W 1 ID x",
        b"/Again Do",
        b"(ab) TJ",
        b"[[(a)]] TJ",
        b"/F#31 9 Tf",
        b">>",
    ),
]


def page_with(content, form=b"BT /F2 7 Tf (form) Tj ET", turn=0):
    def stream(data, entries=b""):
        return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(data), data)

    font, is_form = b"<</Type/Font/Subtype/Type1/BaseFont/%s>>", b"/Subtype/Form/BBox[0 0 99 99]"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[10 20 605 862]/Rotate %d/Contents 4 0 R/Resources<</Font"
        b"<</F1 5 0 R/F2 6 0 R/F3 7 0 R/F4 12 0 R>>/XObject<</Form 10 0 R/Again 11 0 R>>>>>>" % turn,
        stream(content),
        font % b"Helvetica",
        font % b"Times-Roman/ToUnicode 8 0 R",
        font % b"Courier/ToUnicode 9 0 R",
        *map(stream, TABLES.values()),
        stream(form, is_form + b"/Matrix[2 0 0 1 5 5]"),
        stream(b"BT /F1 7 Tf (again) Tj ET /Again Do", is_form),
        b"<</Type/Font/Subtype/Type0/Encoding/Identity-H/ToUnicode 8 0 R/DescendantFonts"
        b"[<</Type/Font/Subtype/CIDFontType2/BaseFont/Wide/DW 600>>]>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % one for one in enumerate(objects, 1))
    return pdfplumber.open(io.BytesIO(b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n")).pages[0]


def instruction(lots):
    def numbers(count):
        forms = ["{:.0f}", "{:.3f}", "{:+.1f}", "{:.0f}."]
        return " ".join(lots.choice(forms).format(lots.uniform(-30, 30)) for _ in range(count)).encode()

    text = lots.choice(STRINGS)
    return lots.choice(
        [
            *(
                b"q",
                b"Q",
                b"BT",
                b"ET",
                b"T*",
                b"/Form Do",
                b"/Absent Do",
                b"% (a) Tj\n",
                b"[1 2] 0 d",
                b"EMC",
            ),
            *(text + b"Tj", text + b" '", b"[%s%s%s] TJ" % (text, numbers(1), lots.choice(STRINGS))) * 2,
            numbers(1) + lots.choice([b" Tc", b" Tw", b" Tz", b" TL", b" Ts", b" g"]),
            numbers(2) + lots.choice([b" Td", b" TD", b" m"]),
            numbers(6) + lots.choice([b" Tm", b" cm", b" c"]),
            b"/F%d %s Tf" % (lots.randint(1, 5), numbers(1)),
            b"/Span<</Alt(a)/Code<41>/Seen true>>BDC",
            b"/A#C3#A7 BMC BI /W 1/H 4/IM true/D[1 0]/DP<</K -1>> ID (a)Tj\xff\nEI\n",
        ]
    )


def same(ours, theirs):
    return ours[0] == theirs[0] and np.array_equal(ours[1], theirs[1])


@pytest.mark.parametrize("seed", range(40))
def test_a_well_formed_page_goes_the_short_way_to_the_same_characters(seed):
    lots = random.Random(seed)
    content = b"BT /F1 10 Tf (first) Tj " + b" ".join(instruction(lots) for _ in range(80))
    page = page_with(content, turn=lots.choice([0, 90, 180, 270]))
    assert same(characters._followed(page), characters._by_pdfplumber(page))


@pytest.mark.parametrize("fault", MALFORMED)
def test_a_malformed_page_ends_as_it_does_with_pdfplumber(fault, monkeypatch):
    def outcome():
        try:
            texts, *arrays = characters.characters_of(page_with(content))
        except Exception as error:
            return type(error)
        return texts, [array.tolist() for array in arrays]

    lots = random.Random(fault)
    parts = [b"BT /F1 10 Tf (first) Tj", *(instruction(lots) for _ in range(30))]
    content = b" ".join([*parts[:15], fault, *parts[15:]])
    ours = outcome()
    monkeypatch.setattr(characters, "_followed", characters._by_pdfplumber)
    assert ours == outcome()


@pytest.mark.parametrize("start", [b"(", b"(\\(", b"(()", b"<0", b"(a\\", b"BI /W 1 ID "])
def test_an_unclosed_string_is_passed_over_once(start):
    """A search that started again at each bracket would take the square of a stream's length."""
    assert len(characters._TOKEN.findall(start * 2000)) <= 2


def test_near_pairs_miss_no_point_within_reach():
    lots = np.random.default_rng(0)
    centres, points = lots.uniform(-50, 50, (2, 2, 300)).round()
    across, down = lots.uniform(0, 9, (2, 300)).round()
    within = (abs(centres[:, :, None] - points[:, None]) <= np.array([across, down])[:, :, None]).all(0)
    found = set(zip(*near_pairs(centres, across, down, points), strict=True))
    assert set(zip(*within.nonzero(), strict=True)) <= found
    assert len(found) < 3 * within.sum()


@pytest.mark.long
def test_a_public_file_of_each_class_has_the_same_characters(shared_data):
    compared = 0
    for folder in sorted((shared_data / "layouts").iterdir()):
        with pdfplumber.open(min(folder.glob("*.pdf")), pages=[1]) as pdf:
            try:
                ours = characters._followed(pdf.pages[0])
            except characters._UnusualError:
                continue
            assert same(ours, characters._by_pdfplumber(pdf.pages[0])), folder.name
            compared += 1
    assert compared > 40
