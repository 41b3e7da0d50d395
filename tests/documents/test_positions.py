import io

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps
from reportlab.pdfgen.canvas import Canvas

from documents.review import change_terms
from documents.reviewing.highlights import redacted_words
from documents.samples import text_pdf
from documents.storage.files import page_image
from documents.storage.positions import page_words, pages_words
from tests.factories import upload, upload_bytes


def one_word(rotation, crop):
    drawn, output = io.BytesIO(), io.BytesIO()
    canvas = Canvas(drawn, pagesize=(600, 800))
    canvas.drawString(150, 600, "Apólice")
    canvas.drawString(-200, 600, "outside")
    canvas.save()
    with pdfium.PdfDocument(drawn.getvalue()) as pdf:
        pdf[0].set_rotation(rotation)
        if crop:
            pdf[0].set_cropbox(*crop)
        pdf.save(output)
    return output.getvalue()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("crop", [None, (100, 250, 420, 700)])
def test_a_word_is_where_the_preview_draws_it(db, rotation, crop):
    document = upload_bytes(one_word(rotation, crop))
    page = page_words(document, 1)
    image = Image.open(io.BytesIO(page_image(document, 1, round(page.width)))).convert("L")
    ink = ImageOps.invert(image).point(lambda value: value > 100 and 255).getbbox()
    (word,) = page.words
    assert (word.text, word.size) == ("Apólice", 12)
    assert word[1:5] == pytest.approx(ink, abs=3)


def test_a_form_value_is_a_word(db):
    output = io.BytesIO()
    canvas = Canvas(output)
    canvas.drawString(50, 700, "Nome")
    canvas.acroForm.textfield(name="nome", value="Fulano", x=100, y=690)
    canvas.save()
    assert [word.text for word in page_words(upload_bytes(output.getvalue()), 1).words] == ["Nome", "Fulano"]


def test_words_are_read_once(db, monkeypatch):
    document = upload(pages=2)
    both = pages_words(document, [2, 1])
    monkeypatch.delattr("documents.storage.positions.run_on_pdf")
    assert page_words(document, 2) == both[2] != both[1]


def test_highlights_follow_added_and_released_terms(staff):
    document = upload_bytes(text_pdf(["Segurado: Maria Oliveira Santos", "Plano especial desde 2024"]))

    def marked():
        return [(word.text, digits) for word, digits in redacted_words(document, 1, page_words(document, 1))]

    assert marked() == [("Maria", False), ("Oliveira", False), ("Santos", False), ("2024", True)]
    change_terms(document, added=["especial"], released=["Maria Oliveira Santos"], by=staff)
    assert marked() == [("especial", False), ("2024", True)]
