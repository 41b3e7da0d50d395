import csv
import io
import zipfile

import pytest
from django.urls import reverse
from django.utils import timezone
from openpyxl import load_workbook

from core.jobs import drain
from core.models import AuditEntry, Job
from documents.models import BulkDecision, Document
from documents.review import correct_class
from documents.search import actions
from documents.search.exporting import safe_name
from documents.storage.files import original_name, stored_bytes


def act(client, name, documents=(), query=None, **data):
    address = reverse(f"selection-{name}", query=query)
    response = client.post(address, {"id": [d.pk for d in documents], **data}, follow=True)
    return [str(message) for message in response.context["messages"]]


def download(client, format, **query):
    response = client.post(reverse("selection-export", args=[format], query=query), {"all": "1"})
    return io.BytesIO(b"".join(response.streaming_content))


def states():
    return {d.filename: (d.status, d.template_class.path) for d in Document.objects.all()}


def test_confirming_leaves_unlikely_suggestions_and_spot_checks(client, stored):
    documents = [stored("a", status="review", reason="weak_match", confidence=0.8)]
    documents += [stored("b", status="unknown"), stored("c", status="review", reason="spot_check")]
    documents.append(stored("d", status="review", reason="weak_match", confidence=0.1))
    said = act(client, "confirm", documents)
    assert (said[0], said[1][:21]) == ("1 document was confirmed.", "3 documents were left")
    assert [states()[name][0] for name in "abcd"] == ["confirmed", "unknown", "review", "review"]


def test_a_large_selection_is_decided_by_a_job_that_respects_later_decisions(
    client, stored, admin, monkeypatch
):
    monkeypatch.setattr(actions, "DECIDED_AT_ONCE", 2)
    first, *_ = [stored(name) for name in "abc"]
    said = act(client, "template", all="1", choice="Acme / Vida")
    assert said == ["3 documents are being confirmed in the background."]
    correct_class(first, "other", by=admin)
    drain("read")
    life = ("confirmed", "acme/vida")
    assert (states(), BulkDecision.objects.count()) == (
        {"a": ("confirmed", "other"), "b": life, "c": life},
        0,
    )


def test_all_means_what_matched_when_the_list_was_drawn(client, stored):
    stored("nota a")
    stored("outro")
    shown = timezone.now().isoformat()
    stored("nota b")
    act(client, "unit", query={"q": "nota"}, all="1", unit="Sul", shown_at=shown)
    assert [d.filename for d in Document.objects.filter(unit="Sul")] == ["nota a"]


def test_a_bad_selection_changes_nothing(client, stored, monkeypatch):
    monkeypatch.setattr(actions, "MOST_CHANGED", 1)
    stored("a")
    stored("b")
    assert act(client, "unit", unit="Sul") == ["Select at least one document."]
    assert "filters are not valid" in act(client, "unit", query={"status": "x"}, all="1", unit="Sul")[0]
    assert "at most 1 documents" in act(client, "unit", all="1", unit="Sul")[0]
    assert not Document.objects.exclude(unit="").exists()


def test_one_password_opens_the_locked_pdfs_that_it_fits(client, arrive, search):
    arrive("segredo um", name="a.pdf", password="sésamo")
    arrive("segredo dois", name="b.pdf", password="outra")
    said = act(client, "unlock", query={"status": "locked"}, all="1", password="sésamo")
    assert said == ["1 PDF was unlocked.", "That password did not open 1 PDF."]
    drain("read")
    drain("ocr")
    assert (search("segredo"), search("", status="locked")) == (["a.pdf"], ["b.pdf"])


def test_tables_hold_the_selection_with_text_as_text(client, stored):
    stored("=1+1", unit="Sul")
    stored("b")
    rows = list(csv.DictReader(io.TextIOWrapper(download(client, "csv", unit="sul"), "utf-8-sig")))
    assert [(row["File"], row["Template"]) for row in rows] == [("'=1+1", "acme / auto")]
    assert [cell.value for cell in load_workbook(download(client, "xlsx")).active["B"]] == [
        "File",
        "b",
        "=1+1",
    ]


def test_the_zip_sorts_originals_into_folders_and_its_manifest_names_what_is_missing(client, arrive, stored):
    older, newer, loose = (
        arrive("um", name="A.pdf"),
        arrive("dois", name="a.pdf"),
        arrive("três", name="con.pdf"),
    )
    for document in (older, newer):
        correct_class(document, "acme/auto", by=None)
    stored("lost.pdf")
    archive = zipfile.ZipFile(download(client, "zip"))
    placed = {
        "(unclassified)/_con.pdf": loose,
        "acme/auto/a.pdf": newer,
        f"acme/auto/A ({older.pk.hex[:8]}).pdf": older,
    }
    assert archive.namelist() == [*placed, "manifest.csv"]
    assert all(archive.read(name) == stored_bytes(original_name(d.sha256)) for name, d in placed.items())
    manifest = list(csv.DictReader(io.StringIO(archive.read("manifest.csv").decode("utf-8-sig"))))
    assert [row["Path"] for row in manifest] == ["", *placed]
    assert manifest[0]["Note"] == "The stored file cannot be opened."
    assert AuditEntry.objects.filter(action="document_zipped").count() == 3


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../a.pdf", "_a.pdf"),
        ("..", "_"),
        ("c:\\x?.pdf", "c__x_.pdf"),
        ("é" * 200 + ".pdf", "é" * 75 + ".pdf"),
    ],
)
def test_names_in_the_zip_are_safe(name, safe):
    assert safe_name(name) == safe


@pytest.mark.parametrize(
    ("role", "shown"),
    [("staff", [True, False, False]), ("archivist", [False, True, False]), ("admin", [True, True, True])],
)
def test_home_shows_each_role_its_own_work(client, arrive, request, role, shown):
    arrive("texto")
    Job.objects.create(kind="read", queue="read", state=Job.State.FAILED)
    client.force_login(request.getfixturevalue(role))
    text = client.get("/").text
    signs = (
        "1 document needs a template",
        "1 document is waiting for a retention rule",
        "1 job has failed",
    )
    assert [sign in text for sign in signs] == shown
