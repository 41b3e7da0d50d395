import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from core.errors import ConflictError, RefusedError
from core.jobs import drain
from core.models import AuditEntry
from documents.bin import bin_documents, restore_documents
from documents.classification import classify, extract
from documents.conflicts import holding, opening, settling
from documents.conflicts.settling import settle_conflict, undo_settlement
from documents.curation.examples import remove_example
from documents.curation.rebuild import start_rebuild
from documents.deletion.erasing import erase_documents
from documents.disputes.describing import describe_conflict
from documents.disputes.models import Conflict
from documents.disputes.standing import open_conflicts
from documents.groups.decisions import confirm_group, undo_group
from documents.hooks import Way
from documents.inflow.folders import teach_later
from documents.intake import Details
from documents.models import Decision, Document
from documents.recording import record_outcome
from documents.review import change_terms, correct_class, undo_decision
from documents.search.actions import set_template
from documents.taxonomy.dividing import divide_class
from documents.taxonomy.editing import archive_class, merge_class
from documents.webhooks.models import Event, WebhookDelivery, WebhookTarget
from models_registry.classes import ensure_class
from models_registry.models import BaseState, Example
from tests.documents.conflicts.invoices import (
    NEW,
    OLD,
    arrive,
    arrive_in_doubt,
    invoice,
    is_held,
    learn,
    shown,
)
from tests.factories import POLICY, POLICY_TWIN, teach, upload

pytestmark = pytest.mark.django_db

MOVE, KEEP = Conflict.Answer.MOVE, Conflict.Answer.KEEP


def examples_in(conflict):
    return {party.document for party in describe_conflict(conflict).examples}


def standing(document):
    return document.decisions.get(standing=True)


def test_a_correction_holds_what_is_like_the_example_and_nothing_else(slip, conflict):
    slip.filed.refresh_from_db()
    assert slip.filed.reason == "disputed_example"  # Before any job has run.
    assert (examples_in(conflict), describe_conflict(conflict).filed) == ({slip.example}, 1)
    assert is_held(arrive(13))
    assert is_held(arrive(14, "urgente"))
    assert classify(extract(invoice(NEW, 15))).reason == "disputed_example"
    assert shown(arrive(2, path=OLD)) == ("accepted", OLD)
    case = describe_conflict(conflict)
    assert (case.filed, case.waiting) == (1, 3)


def test_a_move_takes_along_what_was_filed_and_can_be_undone(slip, conflict, staff):
    WebhookTarget.objects.create(url="https://receiver.invalid/", events=Event.values, paused=True)
    settle_conflict(conflict, MOVE, by=staff)
    assert shown(slip.example) == ("confirmed", NEW)
    assert shown(slip.filed) == ("accepted", NEW)
    assert not Example.objects.filter(document_id=slip.filed.pk).exists()
    assert set(WebhookDelivery.objects.values_list("document", "event")) == {
        (slip.example.pk, Event.CORRECTED),
        (slip.filed.pk, Event.CLASSIFIED),
    }
    later = arrive(13)
    assert shown(later) == ("accepted", NEW)

    undo_settlement(conflict, by=staff)
    assert shown(slip.example) == ("confirmed", OLD)
    assert is_held(slip.filed)
    assert is_held(later)
    assert describe_conflict(conflict).filed == 2
    entries = AuditEntry.objects.filter(action__startswith="conflict", subject=slip.noticed.pk, actor=staff)
    assert [e.action for e in entries.order_by("pk")] == [
        "conflict_opened",
        "conflict_moved",
        "conflict_reopened",
    ]


def test_a_kept_example_files_again_and_is_asked_about_only_after_a_new_error(slip, conflict, staff):
    settle_conflict(conflict, KEEP, by=staff)
    assert shown(slip.filed) == ("accepted", OLD)
    assert shown(arrive(13, "urgente")) == ("accepted", NEW)
    learn(14, "parcelado", path=NEW)
    correct_class(slip.noticed, NEW, by=staff)
    drain("read")
    assert not open_conflicts().exists()
    correct_class(slip.filed, NEW, by=staff)
    assert examples_in(open_conflicts().get()) == {slip.example}


@pytest.mark.parametrize("redact", [[], ["velas"]])
def test_a_kept_example_does_not_overrule_the_correction_of_its_very_copy(slip, staff, redact):
    correct_class(slip.filed, NEW, by=staff, redact=redact)
    settle_conflict(open_conflicts().get(), KEEP, by=staff)
    assert arrive(13).reason == "conflicting_labels"


def test_a_second_answer_and_a_second_undo_are_refused(conflict, staff, admin):
    stale = Conflict.objects.get()
    settle_conflict(conflict, KEEP, by=staff)
    with pytest.raises(ConflictError):
        settle_conflict(stale, MOVE, by=admin)
    undo_settlement(conflict, by=staff)
    with pytest.raises(ConflictError):
        undo_settlement(stale, by=admin)


def test_several_wrong_examples_move_in_one_step(slip, staff):
    second = learn(20, "parcelado", path=NEW, label=OLD)
    correct_class(slip.noticed, NEW, by=staff)
    conflict = open_conflicts().get()
    assert examples_in(conflict) == {slip.example, second}
    settle_conflict(conflict, MOVE, by=staff)
    assert shown(arrive(21, "parcelado")) == ("accepted", NEW)


def test_examples_beyond_one_step_are_held_and_asked_about_next(slip, staff, monkeypatch):
    for module in (opening, settling):
        monkeypatch.setattr(module, "MOST_EXAMPLES", 1)
    second = learn(20, "parcelado", path=NEW, label=OLD)
    correct_class(slip.noticed, NEW, by=staff)
    assert is_held(arrive(21, "parcelado"))
    settle_conflict(open_conflicts().get(), MOVE, by=staff)
    assert examples_in(open_conflicts().get()) == {second}


def test_a_templates_only_example_is_disputed_too(staff):
    example = learn(10, path=NEW, label=OLD)
    correct_class(arrive(11, "urgente"), NEW, by=staff)
    assert examples_in(open_conflicts().get()) == {example}


def test_correcting_one_of_a_templates_examples_disputes_those_just_like_it(staff):
    first, second = learn(10, path=NEW, label=OLD), learn(11, "urgente", path=NEW, label=OLD)
    correct_class(first, NEW, by=staff)
    assert examples_in(open_conflicts().get()) == {second}


def test_a_group_teaches_the_member_that_is_the_copy_of_another_templates_example(
    slip, conflict, staff, monkeypatch
):
    monkeypatch.setattr("documents.groups.decisions.MOST_EXAMPLES", 1)
    versions = {member.pk: member.version for member in (arrive(13, "urgente"), arrive(14))}
    Document.objects.filter(pk__in=versions).update(group=slip.filed.pk)
    confirm_group(slip.filed.pk, NEW, shown=versions, kept=versions, by=staff)
    settle_conflict(conflict, KEEP, by=staff)
    assert arrive(15).reason == "conflicting_labels"


@pytest.mark.django_db(transaction=True)
def test_of_two_answers_at_once_one_is_refused(slip, conflict, staff, admin):
    def answer(choice, by):
        with closing(connection), suppress(ConflictError):
            settle_conflict(Conflict.objects.get(), choice, by=by)
            return choice

    with ThreadPoolExecutor() as pool:
        (given,) = filter(None, pool.map(answer, [MOVE, KEEP], [staff, admin]))
    assert shown(slip.filed) == ("accepted", NEW if given == MOVE else OLD)


def test_a_second_correction_to_a_third_template_outlasts_the_first(staff):
    example = learn(10, path=NEW, label=OLD)
    first, second = arrive(11, "urgente"), arrive(12, "parcelado")
    decision = correct_class(first, NEW, by=staff)
    correct_class(second, "terceiro", by=staff)
    undo_decision(decision, by=staff)
    assert examples_in(open_conflicts().get()) == {example}


def test_a_document_in_review_disputes_an_example_that_is_more_like_it_than_like_its_class(slip, staff):
    correct_class(arrive_in_doubt(13), NEW, by=staff)
    assert examples_in(open_conflicts().get()) == {slip.example}


@pytest.mark.parametrize("read_first", [True, False])
def test_a_taught_file_disputes_an_older_example(slip, staff, read_first):
    if read_first:
        learn(13, "parcelado", path=NEW)
    else:
        teach_later(ContentFile(invoice(NEW, 13, "parcelado"), "13.pdf"), NEW, Details(), by=staff)
    assert is_held(slip.filed)


def test_teaching_near_twins_raises_no_conflict(staff):
    teach(POLICY, [1, 2])
    correct_class(upload(POLICY_TWIN, 1), POLICY_TWIN, by=staff)
    teach(POLICY_TWIN, [2])
    drain("read")
    assert not Conflict.objects.exists()


def test_corrections_in_bulk_share_one_conflict_that_lasts_while_one_stands(slip, staff):
    set_template(Document.objects.filter(status="accepted"), NEW, by=staff)
    undo_decision(standing(slip.noticed), by=staff)
    assert is_held(slip.noticed)
    assert Conflict.objects.count() == 1
    undo_decision(standing(slip.filed), by=staff)
    assert shown(slip.noticed) == ("accepted", OLD)


def test_a_group_disputes_the_example_and_its_undo_ends_that(slip, staff):
    members = [arrive_in_doubt(13), arrive_in_doubt(14)]
    versions = {member.pk: member.version for member in members}
    outcome = confirm_group(members[0].group, NEW, shown=versions, kept=versions, by=staff)
    assert is_held(slip.filed)
    undo_group(outcome.lead, by=staff)
    assert shown(slip.filed) == ("accepted", OLD)


def test_a_corrected_spot_check_disputes_the_example(slip, staff):
    BaseState.objects.update(spot_check_share=1)
    checked, unanswered = arrive(13, "urgente"), arrive(14)
    assert checked.reason == unanswered.reason == "spot_check"
    correct_class(checked, NEW, by=staff)
    assert is_held(unanswered)


def test_a_held_document_confirmed_as_the_old_template_files_nothing_and_is_not_moved(slip, conflict, staff):
    answered = arrive(13, "parcelado")
    correct_class(answered, OLD, by=staff)
    assert is_held(arrive(14, "parcelado"))
    settle_conflict(conflict, MOVE, by=staff)
    assert shown(answered) == ("confirmed", OLD)


def test_confirming_or_redacting_either_document_again_settles_nothing(slip, conflict, staff):
    correct_class(slip.noticed, NEW, by=staff)
    correct_class(slip.example, OLD, by=staff)
    change_terms(slip.example, added=["balcão"], released=[], by=staff)
    assert list(open_conflicts()) == [conflict]
    assert is_held(arrive(13))


def test_correcting_the_document_again_changes_the_destination(slip, conflict, staff):
    correct_class(slip.noticed, "farol/recibo", by=staff)
    assert describe_conflict(open_conflicts().get()).destination.path == "farol/recibo"
    assert is_held(slip.filed)


@pytest.mark.parametrize(("side", "then"), [("noticed", OLD), ("example", NEW)])
def test_the_bin_suspends_a_conflict_and_erasure_ends_it(slip, conflict, staff, side, then):
    ids = [getattr(slip, side).pk]
    bin_documents(ids, by=staff)
    assert shown(slip.filed) == ("accepted", then)
    restore_documents(ids, by=staff)
    assert is_held(slip.filed)
    assert erase_documents(ids, Way.ERASURE, by=staff).gone == ids
    assert shown(slip.filed) == ("accepted", then)
    assert describe_conflict(conflict).state == "lapsed"


@pytest.mark.parametrize("way", ["removed", "erased"])
def test_what_waited_beside_the_correction_is_released_when_the_example_goes(slip, conflict, staff, way):
    waiting = arrive(13, "urgente")
    if way == "removed":
        remove_example(slip.example.pk, by=staff)
    else:
        erase_documents([slip.example.pk], Way.ERASURE, by=staff)
    assert shown(waiting) == ("accepted", NEW)


def test_confirming_a_document_again_after_its_example_has_moved_teaches_it(slip, staff):
    assert not correct_class(slip.filed, OLD, by=staff).enrolled
    assert not correct_class(slip.filed, OLD, by=staff).enrolled
    correct_class(slip.example, NEW, by=staff)
    correct_class(slip.filed, OLD, by=staff)
    assert arrive(13).status == "review"


def test_undoing_the_examples_own_move_opens_the_conflict_again(slip, conflict, staff):
    settle_conflict(conflict, MOVE, by=staff)
    undo_decision(standing(slip.example), by=staff)
    assert list(open_conflicts()) == [conflict]
    assert is_held(slip.filed)


def test_a_conflict_follows_a_division_and_a_merge_and_ends_when_its_templates_are_one(slip, conflict, staff):
    (part,) = divide_class(ensure_class(OLD), [("parte", [str(slip.example.pk)])], by=staff)
    merge_class(ensure_class(NEW), ensure_class("outro"), by=staff)
    assert is_held(slip.filed)
    assert describe_conflict(conflict).destination.path == "outro"
    merge_class(part, ensure_class("outro"), by=staff)
    assert shown(slip.filed) == ("accepted", "outro")


def test_nothing_moves_into_an_archived_template_and_an_archived_example_holds_nothing(slip, conflict, staff):
    archive_class(ensure_class(NEW), by=staff)
    with pytest.raises(RefusedError, match="archived"):
        settle_conflict(conflict, MOVE, by=staff)
    assert is_held(slip.filed)
    archive_class(ensure_class(OLD), by=staff)
    assert not open_conflicts().exists()


def test_a_conflict_outlasts_a_rebuild_and_is_found_by_method_a(slip, conflict, staff):
    start_rebuild("published", by=staff)
    drain("train")
    assert is_held(arrive(13))
    undo_decision(standing(slip.noticed), by=staff)
    assert shown(slip.noticed) == ("accepted", OLD)
    correct_class(slip.noticed, NEW, by=staff)
    assert is_held(slip.filed)


def test_a_request_handles_a_few_of_what_was_filed_and_jobs_the_rest(slip, staff, monkeypatch):
    monkeypatch.setattr(holding, "AT_ONCE", 1)
    monkeypatch.setattr(holding, "BATCH", 1)
    monkeypatch.setattr(settling, "AT_ONCE", 1)
    filed = [slip.filed, arrive(13), arrive(14)]
    held = Document.objects.filter(reason="disputed_example")
    correct_class(slip.noticed, NEW, by=staff)
    assert (held.count(), describe_conflict(open_conflicts().get()).filed) == (1, 3)
    assert all(map(is_held, filed))
    settle_conflict(open_conflicts().get(), MOVE, by=staff)
    assert held.count() == 2
    assert {shown(document) for document in filed} == {("accepted", NEW)}


def test_a_result_that_was_matched_before_the_conflict_and_stored_after_it_is_held(slip, staff):
    late = arrive(13)
    outcome = classify(extract(invoice(NEW, 13)))
    correct_class(slip.noticed, NEW, by=staff)
    assert is_held(late)
    record_outcome(late, outcome)
    assert is_held(late)


@pytest.mark.parametrize("seed", range(2))
def test_the_newest_human_decision_wins(staff, seed):
    """After any sequence of acts, the newest decision's features get its template or a question."""
    rng, remarks = random.Random(seed), ["", "", "urgente", "urgente", "parcelado"]
    learn(1)
    documents = {arrive(10 + number, remark): remark for number, remark in enumerate(remarks)}
    probes = {remark: extract(invoice(NEW, 99, remark)) for remark in set(remarks)}
    for _step in range(12):
        decided = [d for document in documents for d in document.decisions.filter(standing=True)]
        act, asked = rng.random(), open_conflicts().first()
        settled = Conflict.objects.filter(answer=KEEP) | Conflict.objects.filter(parties__move__standing=True)
        if asked and act < 0.5:
            settle_conflict(asked, rng.choice([MOVE, KEEP]), by=staff)
        elif settled and act < 0.15:
            undo_settlement(settled.last(), by=staff)
        elif decided and act > 0.85:
            undo_decision(rng.choice(decided), by=staff)
        else:
            correct_class(rng.choice(list(documents)), rng.choice([OLD, NEW, "terceiro"]), by=staff)
        drain("read")
        decided = [d for document in documents for d in document.decisions.filter(standing=True)]
        newest = max(decided, key=lambda decision: decision.pk, default=None)
        # Confirming a certainty teaches nothing, so a later undo of the example behind it is the newer word.
        if newest and (newest.enrolled or not Decision.objects.filter(undone_at__gt=newest.created_at)):
            remark = documents[newest.document]
            outcome = classify(probes[remark])
            assert outcome.status != "accepted" or outcome.class_id == newest.template_class_id
            copies = Document.objects.filter(pk__in=[d.pk for d in documents if documents[d] == remark])
            assert not copies.filter(status="accepted").exclude(template_class=newest.template_class).exists()
        assert open_conflicts().exists() or not Document.objects.filter(reason="disputed_example").exists()
