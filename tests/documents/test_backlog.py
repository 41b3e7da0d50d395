import io
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from pypdf import PdfWriter

from core.jobs import drain
from core.tokens import issue_token
from documents import hooks, jobs
from documents.intake import receive_document, retry_document, unlock_document
from documents.models import Prediction
from documents.review import correct_class, undo_decision
from documents.reviewing.queue import waiting_documents
from tests.factories import sample_file, upload_bytes

pytestmark = pytest.mark.django_db


def zipped(name, xml):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    return file.getvalue()


FILES = {
    "docx": zipped(
        "word/document.xml",
        '<w:document xmlns:w="w"><w:p><w:t>Ofí</w:t><w:t>cio</w:t><w:del><w:t>x</w:t></w:del><w:tab/>'
        "<w:t>12</w:t></w:p><w:p><w:instrText>PAGE</w:instrText><w:t>férias</w:t></w:p></w:document>",
    ),
    "odt": zipped(
        "content.xml",
        '<d xmlns:t="t"><t:h>Ofí<t:span>cio</t:span><t:s/>12</t:h>'
        "<t:p>fé<t:annotation><t:p>x</t:p></t:annotation>rias</t:p></d>",
    ),
    "html": b"<title>x</title><style>p{}</style><p>Of&iacute;cio\n12<script>x</script><p>f&eacute;rias",
    "txt": "Ofício 12\r\n\r\nférias".encode("cp1252"),
}


@pytest.fixture
def hooked(monkeypatch):
    seen = []
    monkeypatch.setattr(hooks, "AFTER_CLASSIFICATION", [lambda found: seen.extend(d.reason for d in found)])
    return seen


def for_retention(file):
    document, _ = receive_document(file, by=None, retention_only=True)
    drain("read")
    document.refresh_from_db()
    return document


@pytest.mark.parametrize("suffix", FILES)
def test_each_kind_is_read_and_redacted_without_review(suffix, hooked):
    document = upload_bytes(FILES[suffix], f"a.{suffix.upper()}")
    assert document.shown_lines() == ["Ofício 12", "férias"]
    assert [line[0] for line in document.extraction.summary["lines"]] == ["Ofício __", "férias"]
    assert (document.status, hooked) == ("retention_only", ["retention_only"])
    assert not Prediction.objects.exists()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("binary.txt", b"\x89ABC\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "wrong_content"),
        ("text.docx", b"only text", "wrong_content"),
        ("entity.odt", zipped("content.xml", '<!DOCTYPE d [<!ENTITY e "x">]><d>&e;</d>'), "wrong_content"),
        ("huge.odt", zipped("content.xml", b" " * (64 * 2**20 + 1)), "too_complex"),
        ("blank.html", b"<p> </p>", "no_text"),
        ("empty.txt", b"", "empty_file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_shows_its_reason_and_waits_for_nobody(name, data, reason, hooked):
    assert (upload_bytes(data, name).status, hooked) == ("retention_only", [reason])
    assert not waiting_documents().exists()


def test_text_named_pdf_is_no_pdf_until_it_comes_under_its_own_name():
    assert upload_bytes(b"only text", "a.pdf").reason == "not_a_pdf"
    assert upload_bytes(b"only text", "a.txt").shown_lines() == ["only text"]


def test_a_pdf_is_one_under_any_name():
    assert upload_bytes(sample_file().read(), "a.txt").status == "unknown"


def test_a_failed_reading_reaches_the_hook_and_can_be_retried(hooked):
    document, _ = receive_document(ContentFile(b"text", "a.txt"), by=None)
    jobs.READ_BACKLOG.cancel(document.pk)
    jobs.READ_BACKLOG.on_failure(str(document.pk))
    document.refresh_from_db()
    retry_document(document)
    drain("read")
    assert hooked == ["processing_failed", "retention_only"]


def test_a_pdf_for_retention_only_can_still_be_classed_and_that_undone(staff):
    document = for_retention(sample_file())
    decision = correct_class(document, "acme/auto", by=staff)
    assert (document.status, decision.enrolled) == ("confirmed", True)
    undo_decision(decision, by=staff)
    drain("read")
    document.refresh_from_db()
    assert (document.status, document.template_class) == ("retention_only", None)


def test_a_locked_pdf_for_retention_only_can_be_unlocked(client, staff):
    writer, file = PdfWriter(clone_from=sample_file()), io.BytesIO()
    writer.encrypt("chave")
    writer.write(file)
    document = for_retention(ContentFile(file.getvalue(), "a.pdf"))
    client.force_login(staff)
    assert client.get(f"/documents/{document.pk}/").context["locked"]
    unlock_document(document, "chave", by=staff)
    drain("read")
    document.refresh_from_db()
    assert document.reason == "retention_only"


def test_markup_is_previewed_as_text_and_downloaded_as_an_attachment(client, staff):
    document = upload_bytes(b"<script>one()</script><p>&lt;img src=x&gt;</p>", "a.html")
    client.force_login(staff)
    page = client.get(f"/documents/{document.pk}/").text
    assert "<p>&lt;img src=x&gt;</p>" in page
    assert "one()" not in page
    download = client.get(reverse("download", args=[document.pk]))
    assert download["Content-Type"] == "text/html"
    assert download["Content-Disposition"] == 'attachment; filename="a.html"'


def test_the_api_takes_retention_only(client, staff):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}

    def send(**options):
        sent = client.post("/api/v1/documents", {"file": sample_file(), **options}, headers=headers).json()
        drain("read")
        return client.get(f"/api/v1/documents/{sent['id']}", headers=headers).json()

    answer = send(retention_only="true")
    assert (answer["status"], answer["kind"], answer["class"]) == ("retention_only", "pdf", None)
    assert send()["status"] == "unknown"
