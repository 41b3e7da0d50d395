"""Which text a document is matched on, when scans and text are mixed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from documents.reading import Line, Problem, read_pdf, recognise_pdf
from documents.reading.pictures import large_picture
from documents.reading.services import is_service_text, service_share
from tests.documents.scans.signed import (
    CLAIM,
    COVER,
    LOG,
    NOTICE,
    POLICY,
    along_the_edge,
    garbled,
    image,
    in_form,
    joined,
    outlined,
    pdf,
    photograph,
    scan,
    typed,
)
from tests.support import program

SIGNED = {
    "log last": lambda: pdf(scan(CLAIM), typed(LOG)),
    "long log first": lambda: pdf(*[typed(LOG)] * 4, scan(CLAIM)),
    "cover": lambda: pdf(typed(COVER), scan(CLAIM)),
    "log and terms": lambda: pdf(scan(CLAIM), typed(LOG), *[typed(NOTICE)] * 3),
    "page of any wording": lambda: pdf(scan(CLAIM), typed(NOTICE)),
    "half size": lambda: pdf([scan(CLAIM, 0.5), typed(NOTICE, 300)]),
    "a third": lambda: pdf([scan(CLAIM, 0.35), typed(LOG, 100)]),
    "long footer": lambda: pdf([scan(CLAIM), typed("\n".join([NOTICE] * 4), 190, 8)]),
    "large stamp": lambda: pdf([scan(CLAIM), typed(LOG, 400)]),
    "margin": lambda: pdf([scan(CLAIM), along_the_edge(NOTICE), typed(LOG, 50, 6)]),
    "tiles in a form": lambda: pdf([in_form(scan(CLAIM, 0.7, 6, 8)), typed(LOG, 100)]),
    "outlines": lambda: pdf([outlined(CLAIM), typed(LOG, 100)], typed(LOG)),
    "garbage": lambda: joined(garbled(CLAIM), pdf(typed(f"{LOG}\n{LOG}"))),
    "scanned log": lambda: pdf(scan(LOG), scan(CLAIM)),
    "scanned footer": lambda: pdf(scan(CLAIM + "\n" * 20 + LOG)),
}
TYPED = {
    "photograph as a cover": lambda: pdf(image(photograph()), typed(POLICY)),
    "title as a cover": lambda: pdf(scan("Condições gerais"), typed(POLICY)),
    "background": lambda: pdf([image(photograph()), typed(POLICY)]),
    "illustration": lambda: pdf([scan("Gráfico de prêmios", 0.6), typed(POLICY, 250)]),
    "annex": lambda: pdf(typed(POLICY), scan(CLAIM)),
    "garbled annex": lambda: joined(pdf(typed(POLICY)), garbled(CLAIM[:200])),
}


def recognised(data):
    program("tesseract")
    return recognise_pdf(data, read_pdf(data))


@pytest.mark.parametrize("kind", SIGNED)
def test_added_text_does_not_spare_a_scan_from_ocr(kind):
    assert read_pdf(SIGNED[kind]()).needs_ocr


@pytest.mark.parametrize(
    "kind",
    ["cover", "half size", "large stamp", "tiles in a form", "garbage", "scanned log", "scanned footer"],
)
def test_only_the_scan_is_read(kind):
    reading = recognised(SIGNED[kind]())
    assert (reading.scanned, len(reading.lines)) == (True, len(CLAIM.splitlines()))
    assert "colisão traseira" in reading.text


@pytest.mark.parametrize("kind", TYPED)
def test_a_typed_document_keeps_its_text_without_ocr(kind):
    reading = read_pdf(TYPED[kind]())
    assert (reading.problem, reading.text) == (None, POLICY)


def test_a_terse_form_keeps_its_text_before_an_annex():
    form = "\n".join(f"Item {number}: parafuso" for number in range(14))
    reading = read_pdf(pdf(typed(form), scan(CLAIM)))
    assert (reading.problem, reading.text) == (None, form)


def test_a_long_typed_document_keeps_its_text_after_one_wordy_picture():
    assert read_pdf(pdf(scan(CLAIM), *[typed(POLICY)] * 3)).problem is None


def test_text_is_used_after_all_when_ocr_finds_only_a_cover():
    data = pdf(scan("Condições gerais do seguro residencial\n" * 3), typed(POLICY))
    reading = recognised(data)
    assert (read_pdf(data).needs_ocr, reading.scanned, reading.text) == (True, False, POLICY)


def test_a_short_page_before_a_scan_is_read_with_it():
    reading = recognised(pdf(typed(NOTICE), scan(CLAIM)))
    assert reading.scanned
    assert reading.text.startswith(f"{NOTICE}\nAviso de sinistro")


def test_a_blank_scan_is_not_taken_for_its_log():
    blank = image(Image.new("L", (60, 80), 255))
    assert recognised(pdf(blank, typed(LOG))).problem == Problem.OCR_NO_WORDS


def test_an_ocr_layer_is_read_without_the_stamp_and_the_log():
    page = [scan(CLAIM), typed(CLAIM, mode=3), typed(f"{LOG}\n{LOG}", 140, 8)]
    reading = read_pdf(pdf(typed(COVER), page, typed(NOTICE)))
    assert (reading.problem, reading.text) == (None, CLAIM)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 9), st.integers(1, 40), st.randoms(use_true_random=True))
def test_tiles_in_any_order_make_one_picture_apart_from_a_logo(columns, rows, lots):
    xs, ys = (
        [50 + side * step / count for step in range(count + 1)]
        for side, count in ((300, columns), (400, rows))
    )
    boxes = [(xs[i], ys[j], xs[i + 1], ys[j + 1]) for i in range(columns) for j in range(rows)]
    boxes.append((500, 740, 580, 780))
    lots.shuffle(boxes)
    assert large_picture(boxes, 600, 800) == (50, 50, 350, 450)


@settings(derandomize=True, deadline=None)
@given(st.text(), st.integers(1, 30))
def test_any_text_has_a_share_and_one_term_alone_is_no_service(text, repeats):
    assert 0 <= service_share([Line(text)]) <= 1
    assert not is_service_text([Line("Assinatura do segurado " * repeats)])
