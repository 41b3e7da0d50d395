import pytest
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import drain
from documents.hooks import after_classification
from documents.retention.custody.scheduling import documents_of
from documents.retention.decisions import undo_retention
from documents.retention.groups import sheets
from documents.retention.groups.sheets import confirm_group, groups_for, sheet_of
from documents.retention.modelling.agreement import judged
from documents.retention.models import LeftOut, Record
from documents.retention.protection.rules import remember
from documents.retention.records import waiting_records
from models_registry.models import TrainingText
from tests.documents.retention.suggestions.memos import (
    HOLIDAY,
    RECIPE,
    REPAIR,
    decide,
    marked,
    memos,
    now,
    rule,
)
from tests.documents.retention.units.branches import archivist_of
from tests.factories import upload_bytes

ODD_HOLIDAY = HOLIDAY.replace("abono pecuniário", "interrupção judicial urgente")


@pytest.fixture(autouse=True)
def small_sheets(monkeypatch):
    for name, value in {"LEAST_ALIKE": 2, "SHOWN": 4, "MOST_AT_ONCE": 9}.items():
        monkeypatch.setattr(sheets, name, value)


def confirm(sheet, code, without=()):
    kept = {record.pk for record in sheet.shown} - {record.pk for record in without}
    return confirm_group(sheet.seen(), kept, rule(code), by=None, reason="Teste")


def test_each_kind_of_text_is_a_group_whose_least_alike_come_first():
    holidays, (odd,) = memos(HOLIDAY, 6), memos(ODD_HOLIDAY)
    memos(REPAIR, 3), memos(RECIPE), upload_bytes(b"no pdf"), upload_bytes(b"nor this")
    assert [row["size"] for row in groups_for(None)] == [7, 3]
    sheet = sheet_of(holidays[0].group, None)
    assert (sheet.shown[0], len(sheet.shown), len(sheet.unseen), sheet.beyond) == (odd, 4, 3, 0)


def test_a_clean_sample_takes_its_group_and_only_the_sample_teaches():
    records = memos(HOLIDAY, 11)
    sheet = sheet_of(records[0].group, None)
    batch = confirm(sheet, "2 anos").batch
    after_classification(now(sheet.unseen[0]).document)
    assert Record.objects.filter(rule=rule("2 anos")).count() == 9
    assert {text.document_id for text in TrainingText.objects.all()} == {record.pk for record in sheet.shown}
    assert judged().count() == 4
    assert [now(record).suggested.code for record in waiting_records()] == ["2 anos"] * 2

    undo_retention(batch, by=None)
    drain("read")
    assert (waiting_records().filter(unfamiliar=True).count(), TrainingText.objects.count()) == (11, 0)
    (group,) = groups_for(None)
    assert group["size"] == 11
    confirm(sheet_of(group["group"], None), "1 ano")
    assert Record.objects.filter(rule=rule("1 ano")).count() == 9


def test_a_record_with_a_question_is_decided_alone():
    asked, *_others = memos(HOLIDAY, 3)
    remember(documents_of([asked.pk]), rule("7 anos"))
    assert asked not in sheet_of(asked.group, None).shown
    assert [row["size"] for row in groups_for(None)] == [2]


def test_a_stranger_in_the_sample_holds_the_unseen_back_and_is_not_offered_that_rule_again(desk):
    holidays, (odd,) = memos(HOLIDAY, 7), memos(f"{HOLIDAY} judicial urgente")
    outcome = confirm(sheet_of(holidays[0].group, None), "2 anos", without=[odd])
    assert (Record.objects.exclude(rule=None).count(), outcome.held_back) == (3, 4)
    drain("read")
    (group,) = groups_for(None)
    assert (group["size"], now(odd).suggested.code) == (4, "2 anos")
    assert marked(desk.get(reverse("record", args=[odd.pk]))) == []

    undo_retention(outcome.batch, by=None)
    assert not LeftOut.objects.exists()


def test_a_member_that_is_only_loosely_alike_is_never_confirmed_unseen():
    first = memos(HOLIDAY)[0]
    for words in ("urgente judicial liminar", "antecipado parcelado revisto", "tardio coletivo suspenso"):
        memos(f"{words} {words[::-1]} {words[1:].replace(' ', ' x')} {HOLIDAY}", 2)
    sheet = sheet_of(first.group, None)
    assert (sheet.size, len(sheet.shown), sheet.unseen) == (7, 4, [])


@pytest.mark.parametrize("followed", [True, False])
def test_a_correction_after_the_sheet_was_shown_keeps_the_unseen_out(followed):
    first, corrected, *_others = memos(HOLIDAY, 9)
    for record in (first, *memos(HOLIDAY, 3)):
        decide(record, "2 anos")
    drain("read")
    Record.objects.filter(pk=corrected.pk).update(group="")
    sheet = sheet_of(groups_for(None)[0]["group"], None)
    assert sheet.unseen
    decide(corrected, "7 anos")
    if followed:
        drain("read")
    confirm(sheet, "2 anos")
    assert [now(record).rule for record in sheet.unseen] == [None] * len(sheet.unseen)


def test_a_member_that_was_decided_meanwhile_keeps_its_rule():
    sheet = sheet_of(memos(HOLIDAY, 3)[0].group, None)
    decide(sheet.shown[0], "7 anos")
    assert confirm(sheet, "2 anos").passed_over == 1
    assert [now(record).rule.code for record in sheet.shown] == ["7 anos", "2 anos", "2 anos"]


def test_a_sheet_marks_its_rule_only_once_it_is_current_and_no_guess(desk):
    first, *others = memos(HOLIDAY, 4)
    decide(first, "2 anos")
    url = reverse("record-group", args=[now(others[0]).group])
    assert marked(desk.get(url)) == ["2 anos"]

    decide(memos(REPAIR)[0], "7 anos")
    assert (marked(desk.get(url)), desk.get(url, headers={"HX-Request": "true"}).status_code) == ([], 204)
    drain("read")
    assert desk.get(url, headers={"HX-Request": "true"}).status_code == 200
    Record.objects.filter(pk=others[0].pk).update(confidence=0.2, evidence={})
    assert marked(desk.get(url)) == []


def test_leaving_everything_out_is_refused():
    sheet = sheet_of(memos(HOLIDAY, 6)[0].group, None)
    with pytest.raises(RefusedError, match="Keep at least one"):
        confirm(sheet, "2 anos", without=sheet.shown)


def test_a_confined_archivist_neither_sees_nor_decides_another_units_members():
    north = archivist_of("Norte")
    ours, theirs = memos(HOLIDAY, 2, "Norte"), memos(HOLIDAY, 3, "Sul")
    assert [row["size"] for row in groups_for(north)] == [2]
    assert set(sheet_of(theirs[0].group, north).shown) == set(ours)
    everyone = sheet_of(theirs[0].group, None)
    confirm_group(
        everyone.seen(), {one.pk for one in ours + theirs}, rule("2 anos"), by=north, reason="Teste"
    )
    assert [now(record).rule for record in theirs] == [None] * 3
    assert not LeftOut.objects.exists()


def test_the_sheet_asks_for_a_reason_and_keeps_the_ticks(desk):
    records = memos(HOLIDAY, 6)
    shown = desk.get(reverse("record-group-next"), follow=True)
    assert (marked(shown), shown.context["total"]) == ([], 6)
    sheet, url = shown.context["sheet"], reverse("record-group", args=[records[0].group])
    seen = [f"{one.record_id}:1:{one.suggested_id}{':unseen' * one.unseen}" for one in sheet.seen()]
    assert all(f'value="{value}"' in shown.text for value in seen)
    assert all(f'value="{one.pk}" checked' in shown.text for one in sheet.shown)
    data = {"seen": seen, "keep": [one.pk for one in sheet.shown[1:]], "choice": rule("2 anos").pk}

    asked = desk.post(url, data)
    assert "Give a reason" in asked.text
    assert (marked(asked), asked.context["left_out"]) == (["2 anos"], {sheet.shown[0].pk})
    done = desk.post(url, data | {"reason": "São de pessoal."}, follow=True)
    assert "3 records were confirmed" in done.text
    assert "2 records that were not shown still wait" in done.text


@pytest.mark.parametrize("key", ["r1", "r" + "9" * 40, "nothing"])
def test_a_group_that_has_gone_leads_back_to_the_list(desk, key):
    for send in (desk.get, desk.post):
        assert "No waiting records are alike" in send(reverse("record-group", args=[key]), follow=True).text
