import datetime

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core.jobs import drain
from core.models import Job
from documents.models import Document


def send(client, name="a.pdf", **details):
    return client.post("/upload/", {"file": SimpleUploadedFile(name, b"not a PDF"), **details})


def test_an_upload_keeps_its_details(client):
    send(client, unit="Sinistros", date="31/12/2024", external_id="A-1", source_path="2024/a.pdf")
    stored = Document.objects.values_list("unit", "date", "external_id", "source_path").get()
    assert stored == ("Sinistros", datetime.date(2024, 12, 31), "A-1", "2024/a.pdf")


def test_a_duplicate_gets_a_notice(client):
    assert "already uploaded" not in send(client).text
    assert "“b.pdf” was already uploaded" in send(client, "b.pdf").text
    assert Document.objects.count() == 1


def test_bad_uploads_are_refused_and_store_nothing(client, settings):
    assert client.post("/upload/").status_code == 422
    assert "is not a date" in send(client, date="31/02/2024").text
    settings.MAX_UPLOAD_BYTES = 4
    assert send(client).status_code == 413
    assert not Document.objects.exists()


def test_a_row_is_replaced_only_once_it_has_a_result(client):
    send(client)
    asked = {"id": [Document.objects.get().pk, "junk"]}
    assert client.get("/documents/rows/", asked).text.strip() == ""
    drain("read")
    assert "The file is of no kind that is read" in client.get("/documents/rows/", asked).text


def test_a_stalled_queue_is_announced_with_its_age(client):
    send(client)
    assert "No worker is running" not in client.get("/").text
    Job.objects.update(not_before=timezone.now() - datetime.timedelta(minutes=7))
    assert "has waited for 7\xa0minutes" in client.get("/").text
