import csv
import io
from datetime import datetime

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from core.jobs import drain
from core.models import AuditEntry
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.readers import reporting
from documents.readers.models import Read


@pytest.fixture
def documents(browser, bearer, staff):
    """The administrator fetched Marta's document; staff opened it and downloaded another."""
    texts = {
        "=marta<b>.txt": "Marta Quintela, CPF 529.982.247-25, apólice 0531.77.001",
        "outro.txt": "Rui Paz",
    }
    marta, other = (receive_document(ContentFile(t.encode(), n), by=None)[0] for n, t in texts.items())
    drain("read")
    drain("ocr")
    browser.get(f"/api/v1/documents/{marta.pk}", headers=bearer)
    (clerk := Client()).force_login(staff, "django.contrib.auth.backends.ModelBackend")
    clerk.get(f"/documents/{marta.pk}/")
    clerk.get(f"/documents/{other.pk}/download/")
    return marta, other


def lines(response):
    return [(line.user, line.act, line.filename) for line in response.context["lines"]]


def test_who_saw_a_customers_documents(browser, documents):
    name = documents[0].filename
    for search in ("marta quintela", "52998224725", "0531.77.001", str(documents[0].pk)):
        page = browser.post("/reads/", {"search": search})
        assert lines(page) == [("staff", "Opened", name), ("admin", "Fetched its data", name)]
    assert "API: ERP trg_" in page.text and "<b>" not in page.text
    assert lines(browser.post("/reads/", {"search": "ninguém"})) == []


def test_what_a_user_took_in_a_month(browser, documents, staff):
    Read.objects.update(at=timezone.make_aware(datetime(2026, 3, 31, 23, 59)))
    march = {"user": staff.pk, "since": "2026-03-01", "until": "2026-03-31"}

    [row] = browser.post("/reads/", march).context["users"]
    assert (row["documents"], row["exported"], row["downloaded"]) == (2, 0, 1)
    assert lines(browser.post("/reads/", march | {"act": "taken"})) == [
        ("staff", "Downloaded the file", "outro.txt")
    ]
    assert lines(browser.post("/reads/", march | {"until": "2026-03-30"})) == []


def test_the_export_follows_the_filters_keeps_text_as_text_and_is_audited(browser, documents, monkeypatch):
    asked = {"search": "Quintela", "export": "csv"}
    body = b"".join(browser.post("/reads/", asked).streaming_content).decode("utf-8-sig")

    rows = list(csv.DictReader(io.StringIO(body)))
    assert [(row["Who"], row["File"][:2]) for row in rows] == [("admin", "'="), ("staff", "'=")]
    assert AuditEntry.objects.get(action="reads_exported").details == {"records": 2}
    monkeypatch.setattr(reporting, "MOST_EXPORTED", 1)
    assert "at most 1 reads" in browser.post("/reads/", asked).text


def test_a_filter_that_is_not_understood_matches_nothing(browser, documents):
    for asked in ({"search": "a"}, {"user": "9" * 30}, {"since": "2026-02-02", "until": "2026-02-01"}):
        page = browser.post("/reads/", asked | {"export": "csv"})
        assert page.context["form"].errors and lines(page) == []


def test_reads_outlive_an_erasure_without_the_documents_name(browser, documents):
    erase_documents([documents[0].pk], Way.ERASURE, by=None)

    page = browser.get("/reads/", {"document": documents[0].pk})
    assert lines(page) == [("staff", "Opened", None), ("admin", "Fetched its data", None)]
    assert "marta" not in page.text.lower()
