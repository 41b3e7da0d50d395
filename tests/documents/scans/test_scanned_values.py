"""Values from scans, with the real Tesseract on small pages."""

import io
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader

from core.errors import RefusedError
from core.jobs import drain
from core.models import Job
from documents.fields.demo import FIELDS
from documents.fields.extraction import parse_value
from documents.fields.teaching import teach_field
from documents.fields.values import public_values
from documents.models import Document
from documents.reading import client, render_page
from documents.reading.pool import Pool
from documents.review import correct_class
from documents.samples import make_sample
from documents.scans.retrying import recognise_again
from documents.storage.files import derived_folder
from documents.storage.positions import page_words, pages_words
from tests.documents.fields.awkward import LABELS, PRINTED, RIGHT, TAUGHT, policy
from tests.factories import POLICY, upload_bytes
from tests.support import program

pytestmark = pytest.mark.django_db


def scanned(data, *, height=720, turn=1, scale=1.0, smudge=None):
    page = Image.open(io.BytesIO(render_page(data, 1, 1240))).convert("L").crop((0, 0, 1240, height))
    if smudge:
        ImageDraw.Draw(page).ellipse(smudge, fill=60)
    page = page.rotate(turn, Image.Resampling.BICUBIC, expand=turn > 45, fillcolor=255)
    page.save(output := io.BytesIO(), "PDF", resolution=150 / scale, quality=90)
    return output.getvalue()


def classed(data, path="ipe/policy"):
    document = upload_bytes(data)
    correct_class(document, path, by=None)
    drain("read")
    return document


def settle():
    while drain("ocr") + drain("read"):
        pass


def values(document):
    return {name: shown["value"] or shown["flag"] for name, shown in public_values(document).items()}


def teach_all(document, printed):
    for name, (_label, type) in LABELS.items():
        teach_field(document, name, type, printed[name], by=None, convention="br")


@pytest.fixture
def taught():
    program("tesseract")
    teach_all(classed(policy(TAUGHT)), TAUGHT)


def test_a_shrunk_and_skewed_scan_gives_its_values_once_it_is_recognised(taught):
    document = classed(scanned(policy(), scale=0.8))
    assert values(document) == {}
    assert pages_words(document, [1])[1].unread == "awaiting_ocr"
    settle()
    assert values(document) == RIGHT


@pytest.mark.long
@pytest.mark.parametrize("turn", [91, 180])
def test_a_turned_scan_marks_its_values_where_they_are_displayed(taught, turn):
    document = classed(data := scanned(policy(), turn=turn, height=1754))
    settle()
    assert values(document) == RIGHT
    page = Image.open(io.BytesIO(render_page(data, 1, round(page_words(document, 1).width)))).convert("L")
    assert page.crop(public_values(document)["premium"]["box"]).getextrema()[0] < 128


@pytest.mark.long
def test_a_smudged_digit_is_asked(taught):
    document = classed(scanned(policy(), turn=0, smudge=(596, 486, 612, 506)))
    settle()
    assert values(document) | {"premium": ""} == RIGHT | {"premium": ""}
    assert public_values(document)["premium"]["value"] is None


@pytest.mark.long
def test_a_scan_can_teach(monkeypatch):
    program("tesseract")
    monkeypatch.setattr("documents.storage.positions.wait_for", lambda now, *_rest: now)
    scan, typed = classed(scanned(policy())), classed(policy(TAUGHT))
    settle()
    scan.refresh_from_db()
    with pytest.raises(RefusedError, match="recognised"):
        teach_all(scan, PRINTED)
    settle()
    teach_all(scan, PRINTED)
    settle()
    assert values(typed) == {name: parse_value(LABELS[name][1], text, "br") for name, text in TAUGHT.items()}


@pytest.mark.long
def test_a_request_that_waits_gets_the_words_as_soon_as_a_worker_has_read_them(monkeypatch):
    program("tesseract")
    document = upload_bytes(scanned(policy()))
    worker = SimpleNamespace(sleep=lambda _seconds: drain("ocr", 1))
    monkeypatch.setattr("documents.storage.positions.time", worker)
    page = pages_words(document, [1], wait=300)[1]
    assert not page.unread
    assert "5582-11740" in [word.text for word in page.words]


def test_a_scan_that_came_with_its_words_needs_no_recognition():
    picture = ImageReader(io.BytesIO(render_page(policy(), 1, 600)))

    def layered(canvas, x, y, text):
        canvas.setFont("Helvetica", 11)
        canvas.drawString(x, y, text, mode=3)

    data = policy(value=layered, label=layered, over=lambda canvas: canvas.drawImage(picture, 0, 0, 595, 842))
    page = pages_words(upload_bytes(data), [1])[1]
    assert not page.unread
    assert " ".join(word.text for word in page.words).count("Segurado: Célia Villa Conceição") == 1


@pytest.mark.long
def test_the_demo_policy_gives_its_six_fields_from_a_scan():
    program("tesseract")
    lesson, sample = make_sample(POLICY, 0), make_sample(POLICY, 1)
    teacher = classed(lesson.data, POLICY)
    for name, type in FIELDS.items():
        teach_field(teacher, name, type.value, lesson.values[name], by=None, convention="br")
    document = classed(scanned(sample.data, height=1754), POLICY)
    settle()
    assert values(document) == {name: parse_value(FIELDS[name], sample.values[name], "br") for name in FIELDS}


@pytest.mark.long
def test_without_tesseract_values_say_so_and_follow_when_it_is_there(taught, monkeypatch, tmp_path):
    with monkeypatch.context() as missing:
        missing.setenv("PATH", str(tmp_path))
        missing.setattr(client, "_pool", pool := Pool())
        document = classed(scanned(policy()))
        settle()
        pool.close()
    assert values(document) == dict.fromkeys(LABELS, "ocr_unavailable")
    assert recognise_again(Document.objects.all()) == 1
    settle()
    assert values(document) == RIGHT


def test_a_failure_is_told_and_tried_again_only_later(no_tesseract):
    document = upload_bytes(scanned(policy()))
    pages_words(document, [1])
    drain("ocr")
    assert pages_words(document, [1], wait=60)[1].unread == "ocr_unavailable"
    assert not Job.objects.filter(queue="ocr").exists()
    no_tesseract.setattr("documents.storage.scanned_pages.RETRY_SECONDS", -1)
    assert pages_words(document, [1])[1].unread == "ocr_unavailable"
    assert Job.objects.get(queue="ocr").kind == "recognise_words"


def test_words_kept_by_an_earlier_release_are_read_again():
    document = upload_bytes(policy())
    earlier = f"{derived_folder(document)}/words-1.json"
    default_storage.save(earlier, ContentFile(b'{"width": 1, "height": 1, "words": []}'))
    assert page_words(document, 1).words[0].text == "Apólice"
    assert not default_storage.exists(earlier)
