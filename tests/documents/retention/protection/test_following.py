"""Each ordinary path by which a record could lose its protection."""

import datetime as dt

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.errors import ConflictError, RefusedError
from core.jobs import drain
from core.models import AuditEntry
from documents.bin import bin_documents, restore_documents
from documents.intake import Details, describe_document
from documents.models import Document
from documents.retention.custody import scheduling
from documents.retention.custody.events import file_on_own_dates, record_event
from documents.retention.custody.holds import place_hold
from documents.retention.custody.listing import in_view
from documents.retention.custody.overrides import override_period
from documents.retention.decisions import (
    approve_class_rule,
    confirm_retention,
    undo_retention,
    withdraw_class_rule,
)
from documents.retention.models import ClassRule, Record
from documents.retention.protection.discarding import discard_records
from documents.retention.records import queued_records
from documents.review import correct_class, undo_decision
from documents.taxonomy.editing import merge_class, move_class
from models_registry.classes import ensure_class
from tests.documents.retention.protection.conftest import LONG_AGO, answer, asked, erasable, rule_of
from tests.documents.retention.records import END, make_record, make_rule, term
from tests.factories import HOME, LIFE, POLICY, bare_document, teach, upload

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("template", [HOME, LIFE], ids=["a shorter rule", "no rule"])
def test_another_template_asks_and_undoing_it_ends_the_question(policy, forever, brief, staff, template):
    decision = correct_class(policy, template, by=staff)
    assert (rule_of(policy), erasable(policy)) == (forever, False)
    assert asked(policy) == [("template", brief if template == HOME else None)]
    assert queued_records().filter(pk=policy.pk).exists()

    undo_decision(decision, by=staff)
    assert (rule_of(policy), asked(policy)) == (forever, [])
    assert [change.act for change in policy.changes.all()] == ["closed", "asked", "template"]


def test_a_longer_rule_is_taken_unasked_and_not_given_back(policy, forever, brief, staff):
    (home,) = teach(HOME)
    decision = correct_class(home, POLICY, by=staff)
    assert (rule_of(home), asked(home)) == (forever, [])
    undo_decision(decision, by=staff)
    assert (rule_of(home), asked(home)) == (forever, [("template", brief)])


def test_a_document_that_a_correction_sends_back_to_review_keeps_its_rule(policy, forever, staff):
    untouched = upload(POLICY, 2)
    correct_class(policy, HOME, by=staff)
    drain("read")
    untouched.refresh_from_db()
    assert untouched.status == "review"
    assert (rule_of(untouched), erasable(untouched)) == (forever, False)


def test_a_merge_into_a_template_with_a_shorter_rule_asks(policy, forever, brief, staff):
    merge_class(ensure_class(POLICY), ensure_class(HOME), by=staff)
    assert (rule_of(policy), asked(policy)) == (forever, [("template", brief)])


def test_moving_a_template_from_under_an_approval_asks(forever, staff):
    approve_class_rule(ensure_class("aurora"), forever, by=None)
    (document,) = teach(POLICY)
    move_class(ensure_class("aurora/apolice-auto"), None, by=staff)
    assert (rule_of(document), asked(document)) == (forever, [("template", None)])


def test_a_rule_that_cannot_be_compared_protects_even_after_the_document_has_left_it(brief, staff):
    other = make_rule(240, "Aprovação das contas")
    approve_class_rule(ensure_class(POLICY), brief, by=None)
    approve_class_rule(ensure_class(HOME), other, by=None)
    (document,) = teach(POLICY)
    record_event([document.pk], LONG_AGO, END, by=None)
    assert erasable(document)
    correct_class(document, HOME, by=staff)
    assert not erasable(document)
    correct_class(document, POLICY, by=staff)
    assert (asked(document), erasable(document)) == ([("former", other)], False)


def test_accepting_needs_a_reason_and_leaves_history_and_an_audit_entry(policy, brief, staff, archivist):
    correct_class(policy, HOME, by=staff)
    with pytest.raises(RefusedError):
        answer(policy, True, " ")
    answer(policy, True, "Era residencial", archivist)
    assert (rule_of(policy), asked(policy), erasable(policy)) == (brief, [], True)
    assert term(policy).is_due
    change = policy.changes.first()
    assert (change.act, change.reason, change.by) == ("given_up", "Era residencial", archivist)
    assert AuditEntry.objects.filter(action="protection_given_up", subject=str(policy.pk)).exists()


def test_a_rule_that_was_kept_is_not_asked_about_again(policy, forever, staff):
    correct_class(policy, HOME, by=staff)
    answer(policy, False, "")
    correct_class(policy, LIFE, by=staff)
    correct_class(policy, HOME, by=staff)
    assert (rule_of(policy), asked(policy), erasable(policy)) == (forever, [], False)


def test_a_permanent_record_cannot_be_binned(policy, staff):
    moved, kept = bin_documents([policy.pk], by=staff)
    assert (moved, "for ever" in kept[policy.pk]) == (0, True)
    assert policy in in_view("permanent")


def test_a_record_in_the_bin_keeps_its_period_until_an_archivist_finds_it_no_record(policy, brief, staff):
    (home,) = teach(HOME)
    assert bin_documents([home.pk], by=staff).moved
    assert (asked(home), erasable(home)) == ([("binned", None)], False)
    restore_documents([home.pk], by=staff)
    assert asked(home) == []
    bin_documents([home.pk], by=staff)
    answer(home, False)
    assert Document.objects.filter(pk=home.pk).exists()
    bin_documents([home.pk], by=staff)
    answer(home, True)
    assert (rule_of(home), asked(home), erasable(home)) == (None, [], True)


def test_a_held_document_cannot_be_found_no_record(policy):
    place_hold([policy.pk], "Ação", by=None)
    with pytest.raises(ConflictError):
        discard_records([policy.pk], "Engano", by=None)


@pytest.mark.parametrize("keep", [False, True])
def test_a_withdrawal_counts_its_records_and_strips_none(policy, forever, keep):
    assert withdraw_class_rule(ClassRule.objects.get(rule=forever), by=None, keep=keep) == 2
    expected = (forever, []) if keep else (None, [("former", forever)])
    assert (rule_of(policy), asked(policy)) == expected
    assert policy.changes.filter(act="asked").exists() != keep
    assert not erasable(policy)
    assert not bin_documents([policy.pk], by=None).moved
    assert rule_of(upload(POLICY, 2)) is None


def test_a_shorter_approval_after_a_withdrawal_waits_for_an_answer(policy, forever, brief):
    withdraw_class_rule(ClassRule.objects.get(rule=forever), by=None)
    approve_class_rule(ensure_class(POLICY), brief, by=None)
    assert (rule_of(policy), erasable(policy), policy in in_view("due")) == (brief, False, False)
    answer(policy, True)
    assert (erasable(policy), policy in in_view("due")) == (True, True)


def test_undo_takes_back_the_approval_that_was_made_with_the_decision(forever):
    (decided,), other = teach(POLICY), upload(POLICY, 1)
    batch = confirm_retention(Record.objects.get(pk=decided.pk), forever, by=None)
    approve_class_rule(ensure_class(POLICY), forever, by=None, batch=batch)
    undo_retention(batch, by=None)
    assert not ClassRule.objects.exists()
    assert [(rule_of(one), erasable(one)) for one in (decided, other)] == [(None, False)] * 2
    assert rule_of(upload(POLICY, 2)) is None


def test_an_override_that_shortened_does_not_return_with_its_rule(staff):
    for path in (POLICY, HOME):
        approve_class_rule(ensure_class(path), make_rule(1200), by=None)
    (document,) = teach(POLICY)
    record_event([document.pk], LONG_AGO, END, by=None)
    override_period(document, dt.date(2002, 1, 1), "Cópia", by=None)
    undo_decision(correct_class(document, HOME, by=staff), by=staff)
    assert not erasable(document)


@pytest.mark.parametrize("started", [True, False])
def test_an_earlier_date_counts_only_once_an_archivist_accepts_it(staff, started):
    document = make_record(make_rule(1200, ""), date=dt.date(2025, 1, 1))
    if started:
        record_event([document.pk], LONG_AGO, by=None)
    describe_document(document, Details(date=LONG_AGO), by=staff)
    if not started:
        file_on_own_dates([document.pk], by=None)
    assert (term(document).ends_on.year, asked(document)) == (2125, [("date", None)])
    answer(document, True)
    assert term(document).ends_on.year == 2101


def test_an_approval_protects_any_number_at_once_in_the_same_queries(forever, monkeypatch):
    monkeypatch.setattr(scheduling, "CHUNK", 5)
    counts = []
    for path, size in ((POLICY, 6), (HOME, 60)):
        node = ensure_class(path)
        documents = [bare_document("a.pdf", status="accepted", template_class=node) for _ in range(size)]
        Record.objects.bulk_create(Record(document=document) for document in documents)
        with CaptureQueriesContext(connection) as queries:
            approve_class_rule(node, forever, by=None)
        counts.append(len(queries))
        assert set(documents) <= set(in_view("permanent"))
        drain("read")
        assert {term(document).destination for document in documents} == {"permanent"}
    assert counts[1] <= counts[0]
