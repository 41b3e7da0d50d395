import io

import pytest
from pypdf.generic import DictionaryObject, NameObject
from reportlab.lib.utils import ImageReader

from documents.reading import MAX_PAGE_CHARACTERS, MAX_PAGES, MAX_PICTURES, Line, Problem, read_pdf
from tests.documents.reading.samples import (
    HELVETICA,
    drawn,
    edited,
    handmade,
    pages,
    photo,
    shown,
    stream,
    with_glyph,
)

SENTENCE = "O segurado declara que leu as condições gerais do seguro contratado. "


def pages_read(data):
    return sorted({line.page for line in read_pdf(data).lines})


def scan(canvas, text, y, mode=0):
    canvas.drawImage(ImageReader(io.BytesIO(photo())), 0, 0, 600, 800)
    block = canvas.beginText(50, y)
    block.setTextRenderMode(mode)
    block.textLines(text)
    canvas.drawText(block)
    canvas.showPage()


def test_a_line_has_its_place_font_and_effective_size():
    font = HELVETICA.replace(b"Helvetica", b"ABCDEF+Garamond")
    reading = read_pdf(handmade(b"BT /F 1 Tf 14 0 3 14 50.26 700 Tm (foo) Tj ET", font))
    assert (reading.lines, reading.problem) == ((Line("foo", 1, 50.3, 100.0, "Garamond", 14.0),), None)


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_rotation_changes_no_line(angle):
    data = pages("Proposta\nde seguro")
    assert read_pdf(edited(data, lambda pdf: pdf.pages[0].rotate(angle))).lines == read_pdf(data).lines


def test_three_pages_with_text_are_read():
    assert pages_read(pages("", "a", "", "b", "c", "d")) == [2, 4, 5]


def test_reading_stops_once_there_is_enough_text():
    assert pages_read(pages(*[(SENTENCE * 2 + "\n") * 40] * 3)) == [1, 2]


@pytest.mark.parametrize(("blanks", "problem"), [(9, None), (10, Problem.NO_TEXT_LAYER)])
def test_ten_pages_are_searched_for_text(blanks, problem):
    reading = read_pdf(pages(*[""] * blanks, "Texto"))
    assert (reading.problem, reading.page_count) == (problem, blanks + 1)


def test_a_huge_page_is_cut_short():
    text = read_pdf(pages((SENTENCE + "\n") * 600, size=(600, 9000))).text
    assert 0.95 * MAX_PAGE_CHARACTERS < len(text) <= MAX_PAGE_CHARACTERS


def test_too_many_pages_are_refused_with_their_count():
    reading = read_pdf(pages(*[""] * (MAX_PAGES + 1)))
    assert (reading.problem, reading.page_count) == (Problem.TOO_MANY_PAGES, MAX_PAGES + 1)


@pytest.mark.parametrize(
    ("code", "word"),
    [(b"FB01", "confirma"), (b"0000", "conrma"), (b"D800", "conrma"), (b"D835DC00", "conArma")],
)
def test_an_odd_glyph_is_cleaned_and_shifts_no_later_line(code, word):
    lines = read_pdf(with_glyph(code)).lines
    assert [(line.text, line.x, line.size) for line in lines] == [(word, 50, 12), ("fim", 80, 9)]


def test_a_hyphenated_word_is_mended():
    assert read_pdf(pages("o segu-\nrado declara")).text == "o segurado\ndeclara"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"(A P O L I C E   D E   S E G U R O) Tj", "APOLICE DE SEGURO"),
        (b"4 Tc (APOLICE DE SEGURO) Tj", "APOLICE DE SEGURO"),
        (b"(S) Tj 40 0 Td (T) Tj 40 0 Td (Q) Tj 40 0 Td (D) Tj", "S T Q D"),
    ],
)
def test_spaced_letters_are_joined_into_words_but_columns_are_not(content, text):
    assert read_pdf(handmade(b"BT /F 12 Tf 50 700 Td %s ET" % content)).text == text


def test_metadata_is_clean_and_in_a_fixed_order():
    def describe(pdf):
        pdf.metadata = None
        pdf.metadata = {
            "/Author": "Ana\0 Exemplo",
            "/Subject": " ",
            "/Other": "x",
            "/Title": "O\ufb01cio nº 1",
        }

    assert read_pdf(edited(pages("a"), describe)).metadata == (
        ("Title", "Oficio nº 1"),
        ("Author", "Ana Exemplo"),
    )


def test_pictures_are_found_inside_forms_up_to_the_limit():
    def draw(canvas):
        canvas.beginForm("logo")
        canvas.drawImage(ImageReader(io.BytesIO(photo())), 10, 10, 40, 30)
        canvas.endForm()
        for _ in range(MAX_PICTURES + 5):
            canvas.translate(5, 20)
            canvas.doForm("logo")

    pictures = read_pdf(drawn(draw)).pictures
    assert (pictures[0].width, pictures[0].height, pictures[0].box) == (40, 30, (15, 740, 55, 770))
    assert [picture.digest for picture in pictures] == [pictures[0].digest] * MAX_PICTURES


@pytest.mark.parametrize(
    ("text", "y", "mode", "problem"),
    [
        ("RECEBIDO", 400, 0, Problem.NO_TEXT_LAYER),
        ((SENTENCE + "\n") * 4, 60, 0, Problem.NO_TEXT_LAYER),
        ((SENTENCE + "\n") * 4, 400, 0, None),
        ("RECIBO", 400, 3, None),
    ],
    ids=["stamp", "footer", "letterhead", "ocr"],
)
def test_text_over_a_full_page_image_counts_unless_it_is_a_stamp(text, y, mode, problem):
    assert read_pdf(drawn(lambda canvas: scan(canvas, text, y, mode))).problem == problem


def test_text_is_found_after_stamped_scans():
    def draw(canvas):
        for _ in range(4):
            scan(canvas, "RECEBIDO", 400)
        canvas.drawString(50, 700, SENTENCE)

    assert (pages_read(drawn(draw)), read_pdf(drawn(draw)).problem) == ([1, 2, 5], None)


def test_a_font_with_no_unicode_map_is_unusable():
    font = b"<< /Type /Font /Subtype /Type0 /BaseFont /X /Encoding /Identity-H /DescendantFonts [6 0 R] >>"
    glyphs = b"<< /Type /Font /Subtype /CIDFontType2 /BaseFont /X /CIDToGIDMap /Identity >>"
    codes = "".join(f"{ord(letter) - 29:04x}" for letter in SENTENCE).encode()
    data = handmade(b"BT /F 8 Tf 20 700 Td <%s> Tj ET" % codes, font, glyphs)
    assert read_pdf(data).problem == Problem.UNUSABLE_TEXT


@pytest.mark.parametrize(("dynamic", "problem"), [(b"true", Problem.XFA_FORM), (b"false", None)])
def test_only_a_dynamic_xfa_form_is_refused(dynamic, problem):
    catalog = b"/AcroForm << /Fields [] /XFA 6 0 R >> /NeedsRendering " + dynamic
    reading = read_pdf(handmade(shown(b"Please wait"), extra=stream(b"<xdp/>"), catalog=catalog))
    assert (reading.problem, reading.text) == (problem, "Please wait")


def test_a_portfolio_is_told_from_a_file_with_an_attachment():
    attached = edited(pages("Capa"), lambda pdf: pdf.add_attachment("a.txt", b"/Collection"))
    portfolio = edited(
        attached, lambda pdf: pdf.root_object.update({NameObject("/Collection"): DictionaryObject()})
    )
    assert (read_pdf(attached).problem, read_pdf(portfolio).problem) == (None, Problem.PORTFOLIO)
