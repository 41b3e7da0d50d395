import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.utils import ImageReader

from documents.reading import read_pdf
from documents.reviewing.highlights import redacted_words
from documents.storage.positions import page_words
from tests.documents.reading.samples import drawn, edited, handmade, photo
from tests.factories import upload_bytes

WORDS = st.lists(st.sampled_from(["apólice", "de", "seguro", "Prêmio:", "731,20"]), min_size=1, max_size=4)
LINES = st.lists(
    st.tuples(st.integers(60, 300), st.integers(6, 70), WORDS.map(" ".join)), min_size=1, max_size=8
)


def stored(draw, turn=0, shown=0):
    """A page of 600 by 800 whose content is drawn turned anticlockwise."""

    def turned(canvas):
        canvas.translate(*{0: (0, 0), 90: (800, 0), 180: (600, 800), 270: (0, 600)}[turn])
        canvas.rotate(turn)
        draw(canvas)

    return edited(
        drawn(turned, (800, 600) if turn % 180 else (600, 800)), lambda pdf: pdf.pages[0].rotate(shown)
    )


@settings(max_examples=25, derandomize=True, deadline=None)
@given(LINES, st.sampled_from([90, 180, 270]), st.sampled_from([0, 90, 180, 270]))
def test_lines_and_pictures_are_the_same_however_a_page_is_stored_and_shown(lines, turn, shown):
    def draw(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(photo())), 500, 720, 40, 30)
        for x, row, text in lines:
            canvas.drawString(x, 10 * row, text)

    twin, reading = read_pdf(stored(draw)), read_pdf(stored(draw, turn, shown))
    assert (reading.lines, reading.pictures) == (twin.lines, twin.pictures)


@pytest.mark.parametrize("turn", [0, 90])
def test_a_long_note_along_the_edge_does_not_turn_a_short_page(turn):
    def draw(canvas):
        canvas.drawString(100, 700, "Recibo de pagamento")
        canvas.rotate(90)
        canvas.drawString(
            20, -585, "Este documento é cópia do original, e pode ser conferido no portal. " * 2
        )

    title = next(line for line in read_pdf(stored(draw, turn, turn)).lines if "Recibo" in line.text)
    assert (title.x, title.y) == (100, 100)


def test_a_form_value_turns_with_its_page():
    def draw(canvas):
        canvas.drawString(100, 700, "Proposta de seguro")
        # A field's box is not drawn, so it is given as it lies on the turned page.
        canvas.acroForm.textfield(name="ramo", value="vida", x=180, y=100, width=20, height=150)

    value = read_pdf(stored(draw, 90, 90)).lines[-1]
    assert (value.text, value.x, value.y) == ("ramo: vida", 100, 200)


def test_a_negative_font_size_turns_the_text():
    line = read_pdf(handmade(b"BT /F -12 Tf -1 0 0 -1 100 700 Tm (Proposta) Tj ET")).lines[0]
    assert (line.x, line.y) == (100, 100)


@pytest.mark.django_db
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_name_is_marked_where_the_turned_page_shows_it(turn):
    data = stored(lambda canvas: canvas.drawString(100, 700, "Segurado: Otávio Brandão"), turn, turn)
    document = upload_bytes(data)
    marked = [word for word, _digits in redacted_words(document, 1, page_words(document, 1))]
    assert [(word.text, round(word.left), round(word.top)) for word in marked] == [
        ("Otávio", 159, 90),
        ("Brandão", 197, 90),
    ]
