"""A PDF that was kept for retention only, and is then sent the usual way."""

import io

import pytest
from django.core.files.base import ContentFile
from PIL import Image
from pypdf import PdfWriter

from core.jobs import claim_next, drain, run_claim
from core.models import Job
from documents import jobs
from documents.bin import bin_documents
from documents.bundles.splitting import split_bundle
from documents.inflow.jobs import receive_zip
from documents.inflow.watching import Watcher
from documents.intake import receive_document
from documents.models import Document
from documents.reasons import AWAITING_OCR
from documents.retention.decisions import approve_class_rule, confirm_retention
from documents.retention.models import Record
from documents.retention.schedule.rules import usable_rules
from documents.review import correct_class, undo_decision
from documents.samples import make_sample
from models_registry.classes import ensure_class
from models_registry.models import Example
from tests.documents.deletion.traces import zipped
from tests.factories import HOME, POLICY, sample_file, teach

pytestmark = pytest.mark.django_db


def send(file=None, *, aside=False, work=True):
    document, _ = receive_document(file or sample_file(), by=None, retention_only=aside)
    if work:
        drain("read")
        document.refresh_from_db()
    return document


@pytest.mark.parametrize("way", ["page", "zip", "folder", "bin"])
def test_it_is_classified_by_every_way_in(client, staff, tmp_path, way):
    teach()
    document, data = send(aside=True), make_sample(POLICY, 0).data
    client.force_login(staff)
    if way == "bin":
        bin_documents([document.pk], by=staff)
    if way == "zip":
        receive_zip(ContentFile(zipped({"a.pdf": data}), "a.zip"), by=staff)
    elif way == "folder":
        (folder := tmp_path / "watched").mkdir()
        (folder / "a.pdf").write_bytes(data)
        watcher = Watcher(folder, clock=iter(range(0, 10**6, 100)).__next__)
        watcher.look(), watcher.look()
    else:
        assert "data-pending" in client.post("/upload/", {"file": sample_file()}).text
    drain("read")
    document = Document.objects.get(pk=document.pk)
    assert (document.status, document.template_class.path) == ("accepted", POLICY)


def test_learn_makes_it_an_example():
    send(aside=True)
    [document] = teach(seeds=[0])
    drain("read")
    document.refresh_from_db()
    assert (document.status, document.retention_only, Example.objects.count()) == ("confirmed", False, 1)


def test_a_worker_that_is_reading_it_does_not_set_it_aside(monkeypatch):
    document, extract = send(aside=True, work=False), jobs.extract_again
    claim = claim_next("read")

    def while_it_is_sent_again(read):
        monkeypatch.undo()
        send()
        return extract(read)

    monkeypatch.setattr(jobs, "extract_again", while_it_is_sent_again)
    run_claim(claim)
    document.refresh_from_db()
    assert document.status == "unknown"


def test_a_scan_leaves_the_backlog_for_the_usual_recognition():
    Image.effect_noise((300, 400), 80).save(file := io.BytesIO(), "PDF")
    scan = file.getvalue()
    assert send(ContentFile(scan, "a.pdf"), aside=True).reason == AWAITING_OCR
    assert send(ContentFile(scan, "a.pdf")).reason == AWAITING_OCR
    assert list(Job.objects.filter(queue="ocr").values_list("kind", flat=True)) == ["recognise"]


def test_the_rule_that_an_archivist_chose_stays(archivist):
    teach()
    chosen, approved = usable_rules()[:2]
    approve_class_rule(ensure_class(POLICY), approved, by=None)
    document = send(aside=True)
    confirm_retention(Record.objects.get(pk=document.pk), chosen, by=archivist, reason="Cópia de trabalho")
    before = Record.objects.values().get(pk=document.pk)
    assert send().status == "accepted"
    assert Record.objects.values().get(pk=document.pk) == before


def test_a_template_that_a_person_gave_stays_and_its_undoing_classifies(staff):
    decision = correct_class(send(aside=True), HOME, by=staff)
    assert (send().status, send().template_class.path) == ("confirmed", HOME)
    undo_decision(decision, by=staff)
    assert send(aside=True).status == "unknown"


@pytest.mark.parametrize("read_first", [True, False])
def test_the_reverse_order_changes_nothing(read_first):
    send(work=read_first)
    document = send(aside=True)
    assert (document.status, document.retention_only) == ("unknown", False)


def test_a_split_pdf_and_a_text_stay_aside(staff):
    writer, file = PdfWriter(clone_from=sample_file()), io.BytesIO()
    writer.add_blank_page()
    writer.write(file)
    bundle, text = ContentFile(file.getvalue(), "a.pdf"), ContentFile(b"texto", "a.txt")
    split_bundle(send(bundle), [2], by=staff)
    assert [send(one).status for one in (bundle, text, text)] == ["retention_only"] * 3
