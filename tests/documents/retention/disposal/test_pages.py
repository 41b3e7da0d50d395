import csv
import io
import re

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from openpyxl import load_workbook

from core.jobs import drain
from core.models import AuditEntry, Job
from documents.models import Document
from documents.retention.custody.holds import place_hold
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, submit_batch
from documents.retention.disposal.drafts import draft_batch, edit_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Batch, Organisation
from documents.retention.schedule.editing import change_rule
from tests.factories import teach

DETAILS = {"name": "Seguradora Fictícia", "signers": "Fulana de Tal; Presidente", "wait_days": 30}


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def show(client, batch, name="batch"):
    response = client.get(reverse(f"disposal-{name}", args=[batch.pk]))
    assert response.status_code == 200
    return response.text


def press(client, batch, action, **values):
    batch.refresh_from_db()
    values = {"action": action, "version": batch.version, **values}
    text = client.post(reverse("disposal-act", args=[batch.pk]), values, follow=True).text
    batch.refresh_from_db()
    return text


def test_a_batch_goes_from_draft_to_certificate(make_record, archivist, admin, set_clock):
    set_clock(f"{timezone.now().year + 1}-03-01T15:00")
    one, other = signed_in(archivist), signed_in(admin)
    goes, left_out, objected, held = (make_record(year) for year in (2001, 2002, 2003, 2004))
    one.post(reverse("disposal-organisation"), {**DETAILS, "notice_by_default": "on"})
    assert "4 records are due" in one.get(reverse("disposal")).text
    one.post(reverse("disposal-new"), {"all": "1"})
    batch = Batch.objects.get(with_notice=True)
    assert "Draft: this paper has no effect" in show(one, batch, "list")

    press(one, batch, "leave-out", id=left_out.pk)
    assert "another person approves it" in press(one, batch, "submit", notice="on")
    assert "admin sent it back: Rever" in press(other, batch, "send-back", reason="Rever")
    press(one, batch, "submit", notice="on")
    page = show(other, batch)
    assert "Aguardar a aprovação das contas." in page
    assert "tick every item" in press(other, batch, "approve")
    press(other, batch, "approve", read=re.findall(r'name="read" value="(\w+)"', page))
    approved_list = show(one, batch, "list").partition("<main>")[2]
    assert "date of publication between" in press(one, batch, "publish", published_on="ontem", where="DOU")
    press(one, batch, "publish", published_on=timezone.localdate(), where="DOU")
    assert "once 30 days have passed" in show(one, batch, "notice")
    assert "Objections may be made until" in press(one, batch, "execute", confirmation=str(batch))

    press(one, batch, "take-out", id=objected.pk)
    place_hold([held.pk], "Processo", by=admin)
    set_clock(f"{timezone.now().year}-04-02T15:00")
    one = signed_in(archivist)
    page = press(one, batch, "execute", confirmation="sim")
    assert all(
        words in page for words in ("Nothing was destroyed", "under a legal hold", "Eliminate 1 record<")
    )
    assert "dealt with: 1 of 3" in press(one, batch, "execute", confirmation=str(batch))
    assert one.get(reverse("disposal-certificate", args=[batch.pk])).status_code == 404
    drain("read")

    assert one.get(reverse("disposal-progress", args=[batch.pk]))["HX-Refresh"] == "true"
    assert set(Document.objects.all()) == {left_out, objected, held}
    assert goes.filename not in show(one, batch)
    one.post(reverse("disposal-organisation"), {**DETAILS, "name": "Outro Nome"})
    change_rule(batch.lines.get().rule, {"subject": "Outro assunto"}, admin)
    certificate = show(one, batch, "certificate")
    assert all(
        words in certificate for words in ("Seguradora Fictícia", "Fulana", ">2001<", "objection. (1)")
    )
    assert ">2004<" not in certificate
    assert show(one, batch, "list").partition("<main>")[2] == approved_list
    again = one.post(reverse("disposal-new"), {"all": "1"}, follow=True).text
    assert again.count("Earlier objection") == 1


def test_a_draft_is_made_by_rule_by_unit_or_from_ticks(make_record, make_rule, archivist):
    client, other_rule = signed_in(archivist), make_rule("030")
    wanted = make_record(rule=other_rule), make_record(unit="Sinistros"), make_record()
    make_record()
    for values in ({"all": 1, "rule": "x"}, {"all": 1, "unit": "\0"}, {"id": "x"}, {}):
        assert 'role="alert">' in client.post(reverse("disposal-new"), values, follow=True).text
    for values in ({"all": 1, "rule": other_rule.pk}, {"all": 1, "unit": "Sinistros"}, {"id": wanted[2].pk}):
        for _click in range(2):
            client.post(reverse("disposal-new"), values)

    assert [batch.items.get().document_id for batch in Batch.objects.order_by("pk")] == [d.pk for d in wanted]


def test_a_page_from_before_a_resubmission_approves_nothing(make_record, submitted, archivist, admin):
    batch, client = submitted(make_record(), with_notice=True), signed_in(admin)
    stale = {"version": batch.version, "read": list(notes_to_acknowledge(batch))}
    press(signed_in(archivist), batch, "send-back", reason="Sem edital")
    press(signed_in(archivist), batch, "submit")

    assert "changed after you opened it" in press(client, batch, "approve", **stale)
    assert "not at that step" in press(client, batch, "destroy")
    assert batch.state == "submitted"
    press(client, batch, "cancel")
    assert "Cancelled: this paper has no effect" in show(client, batch, "list")


def test_execution_is_ordered_once_and_a_failure_can_be_resumed(make_record, approved, admin):
    batch, client = approved(make_record(document=teach()[0])), signed_in(admin)
    assert "would be left without an example" in press(client, batch, "execute", confirmation=str(batch))
    assert batch.state == "approved"
    values = {"confirmation": str(batch), "accept_loss": "on", "version": batch.version}
    for _click in range(2):
        press(client, batch, "execute", **values)
    assert AuditEntry.objects.filter(action="batch_ordered").count() == 1

    assert Job.objects.filter(kind="dispose").update(state="failed", error="OSError") == 1
    assert "OSError" in show(client, batch, "progress")
    press(client, batch, "resume")
    drain("read")
    assert "1 record was eliminated" in show(client, batch)


@pytest.mark.parametrize("values", [{"wait_days": 0}, {"wait_days": "x"}, {"name": ""}, {"city": "a\0"}])
def test_bad_details_are_refused(archivist, values):
    page = signed_in(archivist).post(reverse("disposal-organisation"), DETAILS | values).text
    assert "errorlist" in page
    assert not Organisation.objects.exists()


def test_hostile_text_stays_text_and_years_are_the_documents_own(make_record, make_rule, archivist, admin):
    evil, client = "=1+1<img src=x>", signed_in(admin)
    texts = dict.fromkeys(["name", "unit", "city", "committee", "gazette"], evil)
    Organisation(pk=1, signers=f"{evil};{evil}", **texts).save()
    rule = make_rule(evil, subject=evil, notes=evil)
    rule.edition.name = evil
    rule.edition.save()
    documents = [make_record(2003, rule), make_record(2007, rule), make_record(2012, rule, dated=False)]
    batch = draft_batch([document.pk for document in documents], by=archivist)
    edit_batch(batch, with_notice=False, remarks={batch.lines.get().pk: evil}, by=archivist)
    pages = [show(client, batch)]
    submit_batch(batch, by=archivist)
    pages.append(show(client, batch))
    approve_batch(batch, notes_to_acknowledge(batch), by=admin)
    execute_batch(batch, by=admin)
    drain("read")
    Batch.objects.update(with_notice=True, published_on=timezone.localdate(), published_in=evil)
    pages += [show(client, batch, name) for name in ("batch", "list", "notice", "certificate")]

    assert all("&lt;img src=x&gt;" in page and "<img src=x" not in page for page in pages)
    address = reverse("disposal-list", args=[batch.pk])
    sheet = load_workbook(io.BytesIO(client.get(address, {"format": "xlsx"}).getvalue())).active
    assert [cell.value for cell in sheet[2]][:6] == [evil, evil, evil, 2003, 2012, 3]
    assert sheet["I2"].value == evil
    assert "f" not in {cell.data_type for cell in sheet[2]}
    rows = list(csv.reader(io.StringIO(client.get(address, {"format": "csv"}).getvalue().decode())))
    assert (rows[1][0], rows[2][0], rows[2][5]) == (f"'{evil}", "Total", "3")
