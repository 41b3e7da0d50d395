import datetime

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import claim_next, drain, run_claim
from core.models import Job
from documents import api, intake
from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.listing import find_documents
from documents.mail import opening
from documents.mail.attention import messages_to_check
from documents.mail.models import Message
from documents.models import Document
from documents.retention.records import needs_rule, queued_records, waiting_records
from documents.retention.views.forms import RecordFilter
from documents.samples import text_pdf
from tests.factories import POLICY, sample_file, teach
from tests.messages import SENDER, SUBJECT, eml, image, message, zipped
from tests.units.branches import confined, signed_in

pytestmark = pytest.mark.django_db
A, B, C = (("a.txt", b"Recibo um"), ("b.txt", b"Recibo dois"), ("c.txt", b"Recibo tres"))


def names():
    return sorted(Document.objects.values_list("filename", flat=True))


def test_attachments_become_documents_that_are_classified_and_found_by_their_heading(receive):
    teach(seeds=(900, 901))
    inner = message(("apólice.pdf", sample_file().read()), sender="otavio@boreal.example", subject="Endosso")
    mail, policy, note = receive(eml(inner, ("docs.zip", zipped({"rh/a.txt": "Recibo"}))), unit="Matriz")
    assert (mail.filename, mail.status, mail.date) == (
        f"{SUBJECT}.eml",
        "retention_only",
        datetime.date(2026, 3, 10),
    )
    assert (policy.template_class.path, policy.unit, policy.date) == (POLICY, "Matriz", None)
    assert (note.filename, note.source_path) == ("a.txt", "docs.zip/rh/a.txt")
    assert set(find_documents({"q": "emissao@aurora.example renovação"})) == {mail, policy, note}
    assert set(find_documents({"q": "otavio@boreal.example"})) == {mail, policy}
    assert list(find_documents({"q": '"segue em anexo"'})) == [mail]


def test_the_api_waits_for_the_attachments_and_links_both_ways(staff, monkeypatch):
    def work_until(current, refresh, is_ready, _seconds):
        while not is_ready(current):
            run_claim(claim_next("read"))
            current = refresh()
        return current

    monkeypatch.setattr(api, "wait_for", work_until)
    client, file = signed_in(staff), ContentFile(eml(A, ("nfe.xml", b"<a/>")), "x.eml")
    answer = client.post("/api/v1/documents?wait=9", {"file": file, "date": "2020-01-02"}).json()
    taken, refused = answer["attachments"]
    assert (answer["file"], answer["email"]["subject"]) == ("x.eml", SUBJECT)
    assert (refused["id"], refused["file"], refused["reason"], refused["refused"]) == (
        None,
        "nfe.xml",
        "unsupported",
        True,
    )
    shown = client.get(f"/api/v1/documents/{taken['id']}").json()
    heading = {"sender": SENDER, "subject": SUBJECT, "date": "2026-03-10T17:30:00Z", "forwarded": None}
    assert (shown["email"], shown["date"]) == ({"id": answer["id"], **heading}, "2020-01-02")


def test_the_same_bytes_in_two_messages_are_one_document_with_two_links(receive, staff):
    first, one = receive(eml(A))
    second, two = receive(eml(A, subject="Segunda via"))
    page = signed_in(staff).get(reverse("document", args=[one.pk])).text
    assert one == two
    assert all(reverse("document", args=[mail.pk]) in page for mail in (first, second))


@pytest.mark.parametrize("date", ["Thu, 01 Jan 1970 00:00:00 +0000", "Fri, 01 Jan 2300 00:00:00 +0000"])
def test_an_impossible_date_is_not_kept(receive, date):
    mail, _attachment = receive(eml(A, date=date))
    assert (mail.date, mail.mail.sent_at) == (None, None)


def test_the_work_resumes_after_a_fault_and_brings_nothing_back(monkeypatch, admin):
    mail = receive_document(ContentFile(eml(A, B, C), "m.eml"), by=None)[0]
    real = opening.index_headings
    with monkeypatch.context() as broken:
        broken.setattr(
            opening, "index_headings", lambda found: 1 / 0 if found[0].filename == "c.txt" else real(found)
        )
        drain("read")
    assert names() == ["a.txt", "b.txt", "m.eml"]
    assert Document.objects.get(pk=mail.pk).status == "queued"
    bin_documents([Document.objects.get(filename="a.txt").pk], by=admin)
    erase_documents([Document.objects.get(filename="b.txt").pk], Way.ERASURE, by=admin)
    Message.objects.update(next_place=0)
    Job.objects.update(not_before=mail.uploaded_at)
    drain("read")
    assert names() == ["c.txt", "m.eml"]
    assert Document.objects.get(pk=mail.pk).status == "retention_only"


def test_a_message_that_was_binned_unopened_is_opened_when_it_is_restored(admin):
    mail = receive_document(ContentFile(eml(A), "m.eml"), by=None)[0]
    bin_documents([mail.pk], by=admin)
    drain("read")
    assert names() == []
    restore_documents([mail.pk], by=admin)
    drain("read")
    assert names() == ["a.txt", "m.eml"]


def test_retention_only_and_the_process_pass_to_the_attachments_until_it_is_sent_again(receive):
    data = eml(("a.pdf", text_pdf(["Recibo de pagamento do seguro de transporte de cargas"] * 5)))
    _mail, attachment = receive(data, retention_only=True, process="123/2024")
    assert (attachment.status, attachment.custody.dossier_number) == ("retention_only", "123/2024")
    assert receive(data)[1].status == "unknown"


def test_a_refused_attachment_waits_until_someone_has_dealt_with_it(receive, staff):
    logo = ("image001.png", image(120, 40))
    receive(eml(A, logo))
    (waiting,) = receive(eml(("sinistros.xlsx", b"PK\3\4"), logo))
    (broken,) = receive(b"\x00\x01 no message", "broken.eml")
    assert set(messages_to_check(staff)) == {waiting, broken}
    assert not messages_to_check(confined("nair", "Norte")).exists()
    client = signed_in(staff)
    page = client.get(reverse("messages-to-check")).text
    assert all(words in page for words in ("sinistros.xlsx", "is not read", "could not be opened"))
    client.post(reverse("message-checked", args=[waiting.pk]))
    assert list(messages_to_check(staff)) == [broken]


def test_a_person_can_take_an_image_that_was_passed_over(receive, staff):
    (mail,) = receive(eml(("image001.png", image(120, 40))), "m.eml")
    client = signed_in(staff)
    assert "Take it as a document" in client.get(reverse("document", args=[mail.pk])).text
    client.post(reverse("message-take", args=[mail.pk]), {"place": 0})
    drain("read")
    assert names() == ["image001.png", "m.eml"]
    assert (
        "no longer among"
        in client.post(reverse("message-take", args=[mail.pk]), {"place": 0}, follow=True).text
    )


def test_only_a_message_that_is_more_than_a_cover_note_waits_for_an_archivist(receive):
    _cover, attachment = receive(eml(A))
    (letter,) = receive(eml(body="Cancelo a apólice."))
    with_more, _same = receive(eml(A, ("nfe.xml", b"<a/>")))
    assert {record.document for record in waiting_records()} == {attachment, letter, with_more}
    assert queued_records().count() == RecordFilter({}).records().count() == 3
    assert set(Document.objects.filter(needs_rule("record__"))) == {attachment, letter, with_more}


def test_another_units_message_tells_nothing_through_a_shared_attachment(receive):
    north = confined("nair", "Norte")
    own, attachment = receive(eml(A), by=north)
    other, same = receive(eml(A, subject="Sigiloso"))
    client = signed_in(north)
    assert (same, attachment.unit, other.unit) == (attachment, "Norte", "")
    assert [one["id"] for one in client.get(f"/api/v1/documents/{same.pk}").json()["emails"]] == [str(own.pk)]
    assert list(find_documents({"q": "sigiloso"})) == [other]
    Document.objects.filter(pk=same.pk).update(unit="Sul")
    (listed,) = client.get(f"/api/v1/documents/{own.pk}").json()["attachments"]
    assert (listed["id"], listed["file"], listed["reason"]) == (None, "", "other_unit")


def test_the_upload_page_lists_the_attachments_once_they_exist(staff):
    client = signed_in(staff)
    row = client.post(reverse("upload"), {"file": ContentFile(eml(A, ("nfe.xml", b"<a/>")), "m.eml")}).text
    url = reverse("message-rows", args=[Document.objects.get().pk])
    assert url in row
    assert client.get(url).json() == {"rows": None}
    drain("read")
    taken, refused = client.get(url).json()["rows"]
    assert ("a.txt" in taken["html"], refused["path"]) == (True, "m.eml › nfe.xml")


def test_a_file_that_intake_refuses_costs_no_other_and_leaves_no_bytes(receive, monkeypatch, storage_folder):
    def refuse_b(document, _process, _by):
        if document.filename == "b.txt":
            raise RefusedError("refused", "No.")

    monkeypatch.setattr(intake, "IN_PROCESS", [refuse_b])
    mail, *_taken = receive(eml(A, B, C), "m.eml", process="1/2024")
    assert names() == ["a.txt", "c.txt", "m.eml"]
    assert (mail.mail.to_check, mail.mail.attachments.get(place=1).reason) == (True, "not_stored")
    assert len(list(storage_folder.glob("originals/*/*"))) == 3


@pytest.mark.long
def test_a_message_near_the_size_limit_fits_the_childs_memory(receive):
    data = b"%PDF-" + bytes(70 * 2**20)
    assert receive(eml(("a.pdf", data)))[1].size == len(data)
