import subprocess
import sys
import zlib

import pytest

from documents.reading import (
    MAX_PREVIEW_PIXELS,
    Problem,
    UnreadableError,
    looks_like_pdf,
    read_pdf,
    render_page,
    unlock_pdf,
)
from tests.documents.reading.samples import drawn, edited, handmade, opened, pages, photo, shown, stream

GOOD = pages("Apólice")


@pytest.mark.parametrize("junk", [b"\xef\xbb\xbf", b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 3000], ids=len)
def test_junk_before_the_header_is_skipped(junk):
    assert looks_like_pdf(junk + GOOD[:10])
    assert read_pdf(junk + GOOD) == read_pdf(GOOD)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", Problem.EMPTY_FILE),
        (photo(), Problem.NOT_A_PDF),
        (b"PK\x03\x04" + GOOD, Problem.NOT_A_PDF),
        (GOOD[: len(GOOD) // 2], Problem.DAMAGED),
    ],
    ids=["empty", "photo", "archive", "half"],
)
def test_a_bad_file_gets_its_reason_and_the_next_is_read(data, problem):
    assert read_pdf(data).problem == problem
    with pytest.raises(UnreadableError, match=problem):
        render_page(data, 1, 100)
    assert read_pdf(GOOD).text == "Apólice"


def test_a_damaged_cross_reference_table_is_rebuilt():
    assert (
        read_pdf(GOOD.replace(b"00000 n", b"zz").replace(b"startxref\n", b"startxref\n9")).text == "Apólice"
    )


def test_an_owner_password_and_the_no_copy_flag_do_not_stop_reading():
    assert read_pdf(edited(GOOD, lambda pdf: pdf.encrypt("", "dono", permissions_flag=0))).text == "Apólice"


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_locked_file_opens_with_its_password(algorithm):
    locked = edited(GOOD, lambda pdf: pdf.encrypt("maçã", "dono", algorithm=algorithm))
    assert read_pdf(locked).problem == Problem.PASSWORD_NEEDED
    assert read_pdf(locked, "maçã").text == "Apólice"
    assert read_pdf(unlock_pdf(locked, "maçã")) == read_pdf(locked, "maçã")


@pytest.mark.parametrize("password", ["errada", "", "\ud800", "a\0b"], ids=ascii)
def test_a_wrong_password_does_not_unlock(password):
    with pytest.raises(UnreadableError, match=Problem.PASSWORD_NEEDED):
        unlock_pdf(edited(GOOD, lambda pdf: pdf.encrypt("certa")), password)


@pytest.mark.parametrize("width", [1, 97, 240, 1200])
def test_a_preview_has_the_width_asked_for(width):
    image = opened(render_page(GOOD, 1, width))
    assert (image.format, image.width) == ("JPEG", width)


@pytest.mark.parametrize("page", [0, 2])
def test_a_missing_page_has_no_preview(page):
    with pytest.raises(UnreadableError):
        render_page(GOOD, page, 100)


def test_a_filled_field_is_read_and_drawn():
    def form(value):
        def draw(canvas):
            canvas.acroForm.textfield(name="nome", value=value, x=50, y=700, borderWidth=0)
            canvas.showPage()

        return drawn(draw)

    def darkest(data):
        return opened(render_page(data, 1, 600)).convert("L").crop((52, 66, 160, 98)).getextrema()[0]

    assert read_pdf(form("Maria Exemplo")).text == "nome: Maria Exemplo"
    assert darkest(form("Maria Exemplo")) < 100 < darkest(form(""))


@pytest.mark.parametrize("size", [(14_400, 14_400), (200, 14_400), (14_400, 200)])
def test_a_huge_page_keeps_to_the_pixel_limit(size):
    data = pages("Planta", size=size)
    image = opened(render_page(data, 1, 20_000))
    assert max(image.size) > 2000
    assert image.width * image.height <= MAX_PREVIEW_PIXELS
    assert read_pdf(data).text == "Planta"


def test_a_huge_image_in_a_tiny_box_is_described_and_drawn():
    entries = b"/Subtype /Image /Width 16000 /Height 16000 /BitsPerComponent 1 /ColorSpace /DeviceGray"
    image = stream(zlib.compress(bytes(2000 * 16000), 1), entries + b" /Filter /FlateDecode")
    content = shown(b"Logo") + b" 10 0 0 10 20 770 cm /I Do"
    data = handmade(content, extra=image, resources=b"/XObject << /I 6 0 R >>")
    assert [(p.width, p.height, p.box) for p in read_pdf(data).pictures] == [(16000, 16000, (20, 20, 30, 30))]
    assert opened(render_page(data, 1, 300)).size == (300, 400)


def test_the_calling_process_loads_no_native_library():
    script = (
        "import sys; from documents.reading import *; render_page(sys.stdin.buffer.read(), 1, 50);"
        "print({'pypdfium2', 'pdfplumber', 'PIL', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], input=GOOD).strip() == b"set()"
