"""A dossier with records of two units waits for both, and neither shortens the other's period."""

import datetime

import pytest
from django.db import transaction
from django.urls import reverse

from core.errors import ForbiddenError
from core.jobs import drain
from documents.models import Document
from documents.retention.custody.dossiers import follow_number, set_dossier
from documents.retention.custody.events import record_event, withdraw_event
from documents.retention.custody.models import Custody
from documents.retention.custody.overrides import override_period, remove_override
from documents.retention.decisions import confirm_retention, undo_retention
from documents.retention.dossiers import deciding
from documents.retention.dossiers.joining import join_dossiers, keep_whole, separate_dossier
from documents.retention.models import Record
from documents.retention.protection.discarding import discard_records
from tests.documents.retention.records import END, make_record, make_rule, term
from tests.documents.retention.units.branches import LONG_AGO, SHARED_PROCESS

LATER = datetime.date(2011, 3, 1)


def member(unit, rule=None, number=SHARED_PROCESS):
    document = make_record(rule, f"{unit}.txt", unit=unit)
    set_dossier(document, number, by=None)
    return document


def decide(document, rule, by):
    return confirm_retention(Record.objects.get(pk=document.pk), rule, by=by, reason="Conferido")


def dossier(document):
    return Custody.objects.get(pk=document.pk).dossier


@pytest.fixture
def pair(db):
    """The north's record keeps the south's until 2040."""
    ours, theirs = member("Norte", make_rule(360)), member("Sul", make_rule(12))
    record_event([ours.pk], LONG_AGO, by=None)
    return ours, theirs


SHORTENING = {
    "rule": lambda own, by: decide(own, make_rule(12), by),
    "dossier's rule": lambda own, by: deciding.decide_dossier(own, make_rule(12), by=by, reason="x"),
    "override": lambda own, by: override_period(own, LATER, "x", by=by),
    "withdrawal": lambda own, by: withdraw_event(own.events.get(), by=by),
    "leaving": lambda own, by: set_dossier(own, "", by=by, reason="x"),
    "discarding": lambda own, by: discard_records([own.pk], "x", by=by),
    "joining": lambda own, by: join_dossiers(member("Norte", number="55"), own, "x", by=by),
}


@pytest.mark.parametrize("act", SHORTENING.values(), ids=SHORTENING)
def test_an_act_is_refused_only_while_another_unit_shares_the_dossier(pair, north, act):
    ours, theirs = pair
    with pytest.raises(ForbiddenError):
        act(ours, north)
    assert term(theirs).ends_on == datetime.date(2040, 3, 1)
    Document.objects.filter(pk=theirs.pk).update(unit="Norte")
    act(ours, north)


def test_a_branch_may_lengthen_the_shared_period_but_not_take_that_back(pair, north):
    ours, theirs = pair
    decide(ours, make_rule(372), north)
    assert record_event([ours.pk], LATER, by=north) == 1
    assert term(theirs).ends_on == datetime.date(2042, 3, 1)
    override_period(ours, datetime.date(2050, 1, 1), "Garantia", by=north)
    with pytest.raises(ForbiddenError):
        remove_override(ours, by=north, reason="x")
    assert term(theirs).ends_on == datetime.date(2050, 1, 1)


def test_undoing_is_no_way_round(north, desk):
    ours, _theirs = member("Norte"), member("Sul", make_rule(12))
    undo_retention(decide(ours, make_rule(360), north), by=north)
    with pytest.raises(ForbiddenError):
        decide(ours, make_rule(12), north)
    url = f"/api/v1/retention/questions/{ours.questions.get().pk}"
    refused = desk.post(url, {"answer": "accept", "reason": "x"}, "application/json")
    assert (refused.status_code, refused.json()["reason"]) == (403, "confined")
    assert desk.post(url, {"answer": "keep"}, "application/json").status_code == 204


def test_the_dossier_waits_until_each_branch_has_decided_its_own(north, south, monkeypatch):
    monkeypatch.setattr(deciding, "AT_ONCE", 1)
    ours, theirs, rule = [member("Norte") for _ in range(4)], member("Sul"), make_rule(12)
    record_event([theirs.pk], LONG_AGO, END, by=south)
    deciding.decide_dossier(ours[0], rule, by=north)
    drain("read")
    assert set(Record.objects.filter(rule=rule).values_list("pk", flat=True)) == {one.pk for one in ours}
    assert term(ours[0]).state == "dossier"
    deciding.decide_dossier(theirs, make_rule(24), by=south)
    assert term(ours[0]).ends_on == datetime.date(2012, 3, 1)


def test_no_event_starts_another_units_period_even_while_a_missing_rule_hides_that(north):
    ours, theirs = member("Norte"), member("Sul", make_rule(12))
    with pytest.raises(ForbiddenError):
        record_event([ours.pk], LONG_AGO, END, by=north)
    decide(ours, make_rule(12), north)
    assert term(theirs).state == "event"


def test_nor_does_an_event_that_a_record_brings_along(north):
    theirs, ours = member("Sul", make_rule(12)), make_record(make_rule(12), unit="Norte")
    record_event([ours.pk], LONG_AGO, by=north)
    with pytest.raises(ForbiddenError):
        set_dossier(ours, SHARED_PROCESS, by=north, reason="x")
    with transaction.atomic():
        Custody.objects.filter(pk=theirs.pk).update(number_key="55", in_process=False)
        follow_number(ours, "55")
    assert (dossier(ours), ours.questions.get().cause, term(theirs).state) == ("", "number", "event")


def test_a_mixed_dossier_of_two_units_is_settled_by_the_head_office(pair, north, archivist):
    Custody.objects.update(mixed=True)
    for settle in (keep_whole, separate_dossier):
        with pytest.raises(ForbiddenError):
            settle(pair[0], "x", by=north)
    keep_whole(pair[0], "Um só caso", by=archivist)
    assert not Custody.objects.filter(mixed=True).exists()


def test_a_preview_counts_and_names_only_the_users_records(pair, desk, desk_of, archivist):
    loner = member("Norte", make_rule(600), "55")
    move = reverse("dossier-move", args=[loner.pk])
    for client, records in ((desk, 2), (desk_of(archivist), 3)):
        page = client.post(move, {"number": SHARED_PROCESS})
        assert (page.context["effect"].impact.records, "Sul.txt" in page.text) == (records, records == 3)


def test_a_join_by_the_head_office_does_not_show_the_other_units_number(desk, desk_of, archivist):
    ours, theirs = member("Norte", number="4411"), member("Sul", number="8822-77")
    join_dossiers(theirs, ours, "Mesmo sinistro de Fulana", by=archivist)
    urls = [reverse(name, args=[ours.pk]) for name in ("custody", "record", "dossier")]
    for url in (*urls, f"/api/v1/documents/{ours.pk}/retention/history", "/api/v1/retention/dossiers"):
        assert "8822-77" in desk_of(archivist).get(url).text
        assert not [word for word in ("8822-77", "Fulana") if word in desk.get(url).text], url


def test_nobody_is_asked_to_choose_a_dossier_that_they_cannot_see(north):
    ours, theirs = member("Norte", number="55"), member("Sul", number="66")
    Custody.objects.filter(pk=theirs.pk).update(number_key="55")
    new = make_record(unit="Norte")
    set_dossier(new, "55", by=north)
    assert dossier(new) == dossier(ours)
