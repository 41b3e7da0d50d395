"""A scan's way through the product, with the real Tesseract on small pages."""

import io
import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.urls import reverse
from PIL import Image

from core.jobs import drain
from core.models import Job
from documents import hooks
from documents.curation.rebuild import start_rebuild
from documents.inflow.folders import learn_document
from documents.intake import Details, receive_document
from documents.reading import Problem, read_pdf, recognise_pdf, render_page
from documents.review import correct_class, undo_decision
from documents.samples import make_sample
from documents.teaching import stored_reading
from models_registry.models import Example
from tests.factories import HOME, LIFE, POLICY, teach, upload_bytes
from tests.support import program

pytestmark = pytest.mark.django_db


def as_pdf(image):
    output = io.BytesIO()
    image.save(output, "PDF", resolution=150, quality=90)
    return output.getvalue()


@pytest.fixture(scope="module")
def top_of_page():
    program("tesseract")
    page = Image.open(io.BytesIO(render_page(make_sample(POLICY, 1).data, 1, 1240))).convert("L")
    return page.crop((0, 0, 1240, 620)).rotate(1, Image.Resampling.BICUBIC, fillcolor=255)


@pytest.fixture(scope="module")
def scan(top_of_page):
    return as_pdf(top_of_page)


def recognised(document):
    drain("ocr")
    document.refresh_from_db()
    return document


def test_a_scan_waits_on_the_ocr_queue_with_a_reason(scan):
    document = upload_bytes(scan)
    assert (document.status, document.reason) == ("queued", "awaiting_ocr")
    assert list(Job.objects.filter(kind="recognise").values_list("queue", "priority")) == [("ocr", 2)]


def test_a_scan_is_redacted_and_offered_its_born_digital_template(scan, monkeypatch):
    for path in (POLICY, HOME, LIFE):
        teach(path)
    seen = []
    monkeypatch.setattr(hooks, "AFTER_CLASSIFICATION", [lambda found: seen.extend(d.status for d in found)])
    document = recognised(upload_bytes(scan))
    assert (document.scanned, document.template_class.path, seen) == (True, POLICY, ["review"])
    assert any(map(str.isdigit, stored_reading(document).text))
    assert not any(char.isdigit() for line in document.extraction.summary["lines"] for char in line[0])


def test_a_scan_classed_while_it_waits_becomes_an_example_and_can_be_undone(scan, staff):
    document = upload_bytes(scan)
    decision = correct_class(document, "mine", by=staff)
    assert (recognised(document).status, document.template_class.path) == ("confirmed", "mine")
    assert Example.objects.get().document_id == document.pk
    undo_decision(decision, by=staff)
    drain("read")
    document.refresh_from_db()
    assert (document.reason, document.scanned, Example.objects.count()) == ("empty_base", True, 0)


def test_a_learned_scan_is_enrolled_and_outlasts_a_rebuild(scan):
    assert learn_document(ContentFile(scan, "scan.pdf"), "mine", Details(), by=None).scanned
    before = Example.objects.get().summary
    run = start_rebuild("profile", by=None)
    drain("train")
    run.refresh_from_db()
    assert (run.state, run.result["unread"], Example.objects.get().summary) == ("done", [], before)


def test_a_scan_for_retention_only_is_recognised(scan):
    document, _ = receive_document(ContentFile(scan, "scan.pdf"), by=None, retention_only=True)
    drain("read")
    assert (recognised(document).reason, document.scanned) == ("retention_only", True)


def test_a_blank_scan_is_unreadable(scan):
    document = recognised(upload_bytes(as_pdf(Image.new("L", (600, 400), 255))))
    assert (document.status, document.reason) == ("unreadable", "ocr_no_words")


def test_without_tesseract_the_page_says_what_to_install_and_offers_a_retry(
    scan, no_tesseract, client, staff
):
    document = recognised(upload_bytes(scan))
    assert (document.status, document.reason) == ("unreadable", "ocr_unavailable")
    client.force_login(staff)
    page = client.get(reverse("document", args=[document.pk])).text
    assert "<code>apt install tesseract-ocr tesseract-ocr-por" in page
    no_tesseract.undo()
    client.post(reverse("recognise", args=[document.pk]), {"all": ""})
    assert recognised(document).reason == "empty_base"


def test_classify_runs_ocr(scan, tmp_path, capsys):
    teach(POLICY)
    (tmp_path / "scan.pdf").write_bytes(scan)
    call_command("classify", tmp_path / "scan.pdf", "--json")
    assert json.loads(capsys.readouterr().out)["class"] == POLICY


@pytest.mark.parametrize("turn", [90, 180])
def test_a_turned_page_is_read_upright(top_of_page, turn):
    data = as_pdf(top_of_page.rotate(turn, expand=True))
    highest = min(recognise_pdf(data, read_pdf(data)).lines, key=lambda line: line.y)
    assert "aurora" in highest.text.lower()


def test_ocr_stops_at_its_time_limit(scan, monkeypatch):
    monkeypatch.setattr("documents.reading.client.OCR_SECONDS", 0)
    assert recognise_pdf(scan, read_pdf(scan)).problem == Problem.OCR_FAILED
