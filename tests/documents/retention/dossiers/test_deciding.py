"""A process comes in by any route, takes one decision, and leaves by its number."""

import csv
import io
import re

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import drain
from core.tables import read_table
from core.tokens import issue_token
from documents.inflow.jobs import receive_zip
from documents.intake import Details, receive_document
from documents.models import Document
from documents.retention.custody.events import record_event
from documents.retention.custody.models import Custody
from documents.retention.dossiers import deciding
from documents.retention.history.backlog import import_backlog
from documents.retention.models import Record
from tests.documents.deletion.traces import zipped
from tests.documents.retention.dossiers.cases import LONG_AGO, filed, give_value, is_asked, together
from tests.documents.retention.records import END, make_record, make_rule, term

NUP = "23000.012345/2024-11"


def numbers():
    return dict(Document.objects.values_list("filename", "custody__dossier_number"))


def test_every_route_leads_to_the_same_process(client, staff):
    def file(name):
        return ContentFile(f"Texto de {name}".encode(), name)

    client.force_login(staff)
    token = {"Authorization": f"Bearer {issue_token(staff)}"}
    client.post("/upload/", {"file": file("a.txt"), "source_path": "2024/23000.012345_2024-11/anexos/a.txt"})
    client.post("/upload/", {"file": file("b.txt"), "process": "23000012345202411"})
    answer = client.post("/api/v1/documents", {"file": file("c.txt"), "process": f"NUP {NUP}"}, headers=token)
    assert answer.json()["process"] == NUP
    receive_zip(ContentFile(zipped({"d.txt": b"d"}), "SEI_23000.012345_2024_11.zip"), by=staff)
    manifest = f"arquivo;Nº do processo\ne.txt;{NUP}\nf.txt;s/n".encode()
    receive_zip(
        ContentFile(zipped({"e.txt": b"e", "f.txt": b"f", "manifest.csv": manifest}), "1.zip"), by=staff
    )
    table = read_table(f"texto,id,processo\nDespacho,g,{NUP}\n".encode(), "t.csv")
    import_backlog(
        table, {"text": "texto", "id": "id", "process": "processo"}, "t.csv", lambda *_: None, by=staff
    )
    drain("read")
    assert numbers() == {f"{name}.txt": NUP for name in "abcde"} | {"f.txt": None, "g.html": NUP}
    assert Custody.objects.values("dossier").distinct().count() == 1


def test_a_rounded_number_is_refused_and_nothing_is_stored(db):
    with pytest.raises(RefusedError, match="rounded"):
        make_record(process="2,3E+16")
    assert not Document.objects.exists()


def test_neither_a_field_nor_sending_it_again_takes_a_record_out_of_its_process(rule, staff):
    document, mate = filed("aurora/apolice", "", rule, process=NUP), make_record(rule, process=NUP)
    give_value(document, "numero", "77-1")
    assert (together(document, mate), is_asked(document)) == (True, False)
    first, _ = receive_document(ContentFile(b"ata", "ata.txt"), Details(process=NUP), by=staff)
    receive_document(ContentFile(b"ata", "ata.txt"), Details(process="9/2024"), by=staff)
    assert (together(first, mate), is_asked(first)) == (True, True)


def test_sending_a_record_again_does_not_give_it_an_old_process_s_date(rule, staff):
    filed("aurora/apolice", "", rule, ended=LONG_AGO, process=NUP)
    document, _ = receive_document(ContentFile(b"ata", "ata.txt"), by=staff)
    Record.objects.create(document=document, rule=rule)
    receive_document(ContentFile(b"ata", "ata.txt"), Details(process=NUP), by=staff)
    assert (is_asked(document), term(document).ends_on) == (True, None)


@pytest.mark.parametrize("at_once", [2, 100])
def test_one_decision_covers_the_process_and_one_undo_takes_it_back(rule, archivist, monkeypatch, at_once):
    monkeypatch.setattr(deciding, "AT_ONCE", at_once)
    members, stranger = [make_record(process=NUP) for _ in range(5)], make_record(process="9/2024")
    Record.objects.filter(document__in=members[:4]).update(rule=make_rule(12))
    record_event([members[0].pk], LONG_AGO, END, by=None)
    batch = deciding.decide_dossier(members[0], rule, by=archivist)
    drain("read")
    assert {term(member).ends_on.year for member in members} == {2006}
    assert Record.objects.get(pk=stranger.pk).rule is None
    assert len(deciding.undo_in_steps(batch, by=archivist)) == min(at_once, 5)
    drain("read")
    assert not Record.objects.filter(rule=rule).exists()


@pytest.mark.parametrize(("most_at_once", "left_to_a_job"), [(3, 2), (4, 0)])
def test_the_undo_button_leaves_a_large_dossier_to_a_job(
    desk, rule, archivist, monkeypatch, most_at_once, left_to_a_job
):
    first, *_others = [make_record(process=NUP) for _ in range(4)]
    batch = deciding.decide_dossier(first, rule, by=archivist)
    monkeypatch.setattr(deciding, "AT_ONCE", 2)
    monkeypatch.setattr("documents.retention.views.queue.MOST_AT_ONCE", most_at_once)
    page = desk.post(reverse("retention-undo", args=[batch]), follow=True)
    assert Record.objects.filter(rule=rule).count() == left_to_a_job
    assert ("for the other records in the background" in page.text) == bool(left_to_a_job)
    drain("read")
    assert not Record.objects.filter(rule=rule).exists()


def test_a_later_decision_stops_one_that_is_under_way(rule, archivist, monkeypatch):
    monkeypatch.setattr(deciding, "AT_ONCE", 1)
    first, *_others = [make_record(process=NUP) for _ in range(4)]
    for chosen in (rule, longer := make_rule(120)):
        deciding.decide_dossier(first, chosen, by=archivist)
    drain("read")
    assert Record.objects.filter(rule=longer).count() == 4


def test_the_queue_decides_for_the_whole_dossier_only_when_asked(desk, rule):
    first, second, _third = (make_record(process=NUP) for _ in range(3))
    for document, more, waiting in ((first, {}, 2), (second, {"for_dossier": "on"}, 0)):
        page = desk.get(url := reverse("record", args=[document.pk]))
        seen = re.search(r'name="seen" value="([^"]*)"', page.text)[1]
        desk.post(url, {"seen": seen, "choice": rule.pk, **more})
        assert Record.objects.filter(rule=None).count() == waiting


def test_a_shorter_rule_for_any_member_needs_a_reason(desk, api, rule):
    waiting, _permanent = (
        make_record(process=NUP),
        make_record(make_rule(destination="permanent"), process=NUP),
    )
    page = desk.post(reverse("dossier", args=[waiting.pk]), {"choice": rule.pk})
    assert page.context["impact"].counts == {"to_elimination": 1}
    url = f"/retention/dossiers/{waiting.pk}/rule"
    assert api(url, {"rule": rule.pk}).json()["reason"] == "reason_needed"
    assert not Record.objects.filter(rule=rule).exists()
    answer = api(url, {"rule": rule.pk, "reason": "Cópias"}).json()
    assert (answer["waiting"], answer["decided_by"], len(answer["rules"])) == (0, "archivist", 1)


def test_decisions_export_by_number(desk, api, rule, archivist, tmp_path):
    member = make_record(name="=1+1.txt", process=NUP)
    make_record(process="=9/2024")
    deciding.decide_dossier(member, rule, by=archivist, reason="@motivo")
    record_event([member.pk], LONG_AGO, by=None)

    data = desk.get(reverse("dossiers-export", args=["csv"])).getvalue()
    decided, other = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    shown = [decided[name] for name in ("Number", "Code", "Kept until", "Decided by", "Reason", "Files")]
    assert shown == [NUP, rule.code, "2006-03-04", "archivist", "'@motivo", "'=1+1.txt"]
    assert (other["Number"], other["Without a rule"]) == ("'=9/2024", "1")
    [found] = api("/retention/dossiers?number=012345/2024").json()["items"]
    assert (found["numbers"], found["kept_until"]) == ([NUP], "2006-03-04")

    call_command("dossiers", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == data
    for name, words in (("out.csv", "exists"), ("out.pdf", ".csv or .xlsx")):
        with pytest.raises(CommandError, match=words):
            call_command("dossiers", tmp_path / name)
