"""Scans with a service's text, through the workers, the index and an upgrade."""

import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.urls import reverse

from core.jobs import drain
from core.models import Job
from documents.classification import Extract, classify
from documents.curation.rebuild import rebuild_if_outdated
from documents.fulltext import indexing
from documents.intake import receive_document
from documents.models import Extraction, SearchEntry
from documents.privacy import summarise
from documents.reading import Line, Problem, Reading, UnreadableError
from documents.reading.client import recognise_pages
from documents.recording import keep_extract, record_outcome
from documents.review import correct_class
from models_registry import base
from models_registry.models import Example
from tests.documents.scans.signed import CLAIM, LOG, POLICY, image, pdf, photograph, scan, typed
from tests.factories import upload_bytes
from tests.support import program

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def tesseract():
    program("tesseract")


@pytest.fixture
def found(client, staff):
    client.force_login(staff)
    return lambda query: list(client.get("/documents/", {"q": query}).context["page"].documents)


def settled(*documents):
    while sum(map(drain, ("read", "ocr", "train"))):
        pass
    for document in documents:
        document.refresh_from_db()
    return documents[0]


def coverage(document):
    return SearchEntry.objects.get(document=document).coverage


@pytest.fixture
def taken_for_their_log(monkeypatch):
    """A taught policy and an accepted claim, as a release that read only their logs stored them."""
    log = Reading(tuple(Line(text, 2) for text in LOG.splitlines()), page_count=2)
    extracted = Extract(log, summarise(log), 0)
    with monkeypatch.context() as earlier:
        earlier.setattr(base, "PREPROCESSING", 1)
        policy, claim = (
            receive_document(ContentFile(pdf(scan(text), typed(LOG)), "a.pdf"), by=None)[0]
            for text in (POLICY, CLAIM)
        )
        keep_extract(policy, extracted)
        correct_class(policy, "apolice", by=None, teach=True)
        keep_extract(claim, extracted)
        record_outcome(claim, classify(extracted))
    Extraction.objects.update(
        reading={key: value for key, value in log.to_json().items() if key != "left_out"}
    )
    Job.objects.all().delete()
    assert claim.status == "accepted"
    return policy, claim


def test_scans_with_the_same_log_are_told_apart_and_found_by_all_their_words(found):
    policy = settled(upload_bytes(pdf(scan(POLICY), typed(LOG))))
    correct_class(policy, "apolice", by=None)
    other = upload_bytes(pdf(typed(LOG), [scan(POLICY, 0.8), typed(LOG, 100)]))
    claim = settled(upload_bytes(pdf(scan(CLAIM), typed(LOG))), other)
    assert "FirmaCerta" not in str(Example.objects.get().summary)
    assert (claim.status, other.template_class.path, other.confidence > 0.9) == ("unknown", "apolice", True)
    assert (found("firmacerta lanternas"), coverage(claim)) == ([claim], "complete")


def test_later_scans_are_recognised_in_batches_up_to_the_limit(found, monkeypatch):
    monkeypatch.setattr(indexing, "SCAN_SECONDS", 0)
    monkeypatch.setattr(indexing, "SCANS_TOGETHER", 1)
    monkeypatch.setattr(indexing, "MOST_SCANS", 2)
    document = upload_bytes(pdf(typed(POLICY), scan("Recibo da garagem"), scan(CLAIM), scan("Laudo final")))
    Job.objects.exclude(kind="index").delete()
    drain("ocr", 2)
    assert (found("vendaval garagem"), found("lanternas"), coverage(document)) == ([document], [], "waiting")
    settled(document)
    assert (found("lanternas"), found("laudo"), coverage(document)) == ([document], [], "partial")
    assert not document.scanned


def test_pages_that_are_recognised_together_keep_their_own_words():
    data = pdf(scan("Recibo da garagem"), scan(""), [image(photograph()), typed(POLICY)], scan("Laudo final"))
    assert recognise_pages(data, [1, 2, 3, 4]) == {1: "Recibo da garagem", 2: "", 3: "", 4: "Laudo final"}


def test_a_page_on_which_ocr_fails_costs_its_neighbours_nothing(found, monkeypatch):
    def failing_on_the_second(data, pages):
        if 2 in pages:
            raise UnreadableError(Problem.OCR_FAILED)
        return recognise_pages(data, pages)

    monkeypatch.setattr(indexing, "recognise_pages", failing_on_the_second)
    document = settled(upload_bytes(pdf(typed(POLICY), scan("Recibo da garagem"), scan("Laudo final"))))
    assert (found("garagem"), found("laudo"), coverage(document)) == ([], [document], "partial")


def test_a_background_needs_no_tesseract(no_tesseract):
    assert coverage(settled(upload_bytes(pdf([image(photograph()), typed(POLICY)])))) == "complete"


def test_an_annex_waits_for_tesseract_and_can_be_sent_again(no_tesseract, client, found):
    document = settled(upload_bytes(pdf(typed(POLICY), scan(CLAIM))))
    assert (found("vendaval"), coverage(document)) == ([document], "partial")
    assert "apt install tesseract-ocr" in client.get(reverse("document", args=[document.pk])).text
    no_tesseract.undo()
    client.post(reverse("recognise", args=[document.pk]))
    assert (coverage(settled(document)), found("lanternas")) == ("complete", [document])


def test_an_upgrade_replaces_what_was_learned_from_a_log_and_reopens_what_it_accepted(
    taken_for_their_log, found
):
    policy, claim = taken_for_their_log
    rebuild_if_outdated()
    settled(policy, claim)
    learned = str(Example.objects.get().summary)
    assert ("vendaval" in learned, "envelope" in learned) == (True, False)
    assert (policy.status, claim.status, found("lanternas")) == ("confirmed", "unknown", [claim])


def test_an_upgrade_without_tesseract_withdraws_the_log_and_says_why(taken_for_their_log, no_tesseract):
    policy, claim = taken_for_their_log
    rebuild_if_outdated()
    settled(policy, claim)
    assert (policy.status, claim.reason, Example.objects.count()) == ("confirmed", "ocr_unavailable", 0)


@pytest.mark.long
@pytest.mark.parametrize("name", ["scan-added-page-a", "scan-shrunk-a"])
def test_a_signed_claim_notice_is_no_policy(shared_data, name, capsys):
    call_command("learn", shared_data / "tricky" / f"learn-{name}")
    call_command("classify", shared_data / "tricky" / f"{name}.pdf", "--json")
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["status"] == "unknown"
