"""A message's original holds its attachments' bytes, so neither goes without regard to the other."""

import datetime

import pytest
from django.urls import reverse

from documents.bin import bin_documents
from documents.deletion.erasing import erase_documents
from documents.deletion.people import documents_mentioning, person_terms, unsearched_documents
from documents.hooks import Way
from documents.models import Document
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import place_hold
from documents.retention.decisions import confirm_retention
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, submit_batch
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.models import Edition
from documents.retention.records import waiting_records
from documents.retention.schedule.editing import create_rule
from tests.documents.deletion.traces import run_jobs, scan
from tests.messages import eml, message
from tests.units.branches import signed_in

A, B = ("a.txt", b"Recibo de Zimbrolada Prado"), ("b.txt", b"Recibo de outro")


@pytest.fixture
def make_due(admin):
    terms = {"code": "1", "subject": "Recibos", "current_months": 12, "destination": "elimination"}
    rule = create_rule(Edition.objects.create(name="Tabela"), terms, None)

    def make(*documents):
        for document in documents:
            confirm_retention(document.record, rule, by=admin, reason="Conferido")
            record_event([document.pk], datetime.date(2001, 1, 1), by=admin)

    return make


def left():
    return set(Document.with_binned.all())


@pytest.mark.django_db(transaction=True)
def test_an_erased_message_leaves_no_word_on_the_attachments_that_stay(receive, admin):
    inner = message(B, sender="quorvelhado@b.example", subject="Xandrufego")
    mail, *attachments = receive(eml(A, inner, sender="plinquevaro@b.example", subject="Wuldracimo"))
    words = {word: word.encode() for word in ("quorvelhado", "xandrufego", "plinquevaro", "wuldracimo")}
    assert scan(words).keys() == words.keys()
    erase_documents([mail.pk], Way.ERASURE, by=admin)
    run_jobs()
    assert (left(), scan(words)) == (set(attachments), {})


def test_a_persons_documents_include_the_message_and_the_confirmation_offers_it(receive, admin):
    mail, hers, other = receive(eml(A, B))
    assert set(documents_mentioning(person_terms("Zimbrolada Prado"))) == {mail, hers}
    client = signed_in(admin)
    page = client.get(reverse("person-erase"), {"id": hers.pk}).text
    assert f'name="message" value="{mail.pk}" checked' in page
    client.post(reverse("person-erase"), {"id": hers.pk, "message": [mail.pk, other.pk], "understood": "on"})
    assert left() == {other}


def test_a_message_that_keeps_an_erased_attachment_stays_in_sight(receive, admin):
    mail, hers = receive(eml(A))
    client = signed_in(admin)
    bin_documents([hers.pk], by=admin)
    client.post(reverse("bin-erase"), {"id": hers.pk, "understood": "on"})
    assert "original still holds it" in client.get(reverse("document", args=[mail.pk])).text
    assert str(mail.pk) in client.get(reverse("person")).text
    assert [record.document for record in waiting_records()] == [mail]


def test_a_message_with_an_unread_attachment_may_hide_a_person(receive):
    receive(eml(A))
    assert list(unsearched_documents()) == []
    assert receive(eml(("lista.xlsx", b"PK\3\4"))) == list(unsearched_documents())


def test_binning_a_message_leaves_its_attachments_and_says_so(receive, admin):
    mail, attachment = receive(eml(A))
    client = signed_in(admin)
    assert "have stayed" in client.post(reverse("document-bin", args=[mail.pk]), follow=True).text
    assert "That message is in the bin" in client.get(reverse("document", args=[attachment.pk])).text


@pytest.mark.parametrize(("held", "goes"), [(0, []), (1, [2])])
def test_a_hold_reaches_from_a_message_to_its_attachments_and_back(receive, admin, held, goes):
    family = receive(eml(A, B))
    place_hold([family[held].pk], "Processo", by=admin)
    ids = [document.pk for document in family]
    assert bin_documents(ids, by=admin).moved == len(goes)
    assert erase_documents(ids, Way.ERASURE, by=admin).gone == [ids[at] for at in goes]


def test_a_cover_note_goes_with_the_disposal_of_its_last_attachment(receive, admin, make_due):
    mail, first, last = receive(eml(A, B))
    make_due(first, last)
    erase_documents([first.pk], Way.DISPOSAL, by=admin)
    assert left() == {mail, last}
    assert erase_documents([last.pk], Way.DISPOSAL, by=admin).gone == [last.pk]
    assert left() == set()


def test_a_message_with_its_own_rule_or_an_unread_file_outlasts_its_attachments(receive, admin, make_due):
    ruled, attachment = receive(eml(A))
    with_more, _same = receive(eml(A, ("nfe.xml", b"<a/>")))
    make_due(ruled, attachment)
    erase_documents([attachment.pk], Way.DISPOSAL, by=admin)
    assert left() == {ruled, with_more}


def test_a_batch_takes_the_cover_note_along_and_spares_a_held_messages_attachment(
    receive, admin, archivist, make_due, storage_folder
):
    (_cover, goes), (held, stays) = receive(eml(A)), receive(eml(B))
    make_due(goes, stays)
    batch = draft_batch([goes.pk, stays.pk], by=archivist, with_notice=False)
    submit_batch(batch, by=archivist)
    approve_batch(batch, notes_to_acknowledge(batch), by=admin)
    place_hold([held.pk], "Processo", by=admin)
    execute_batch(batch, by=admin)
    run_jobs()
    assert dict(batch.items.values_list("document_id", "spared")) == {goes.pk: "", stays.pk: "hold"}
    assert {path.name for path in storage_folder.glob("originals/*/*")} == {held.sha256, stays.sha256}
