import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from core.errors import RefusedError
from core.models import AuditEntry, Job, Role, User
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.holds import place_hold
from documents.retention.custody.overrides import override_period
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import (
    approve_batch,
    cancel_batch,
    publish_notice,
    send_back,
    submit_batch,
)
from documents.retention.disposal.checking import due_by_override, split_dossiers
from documents.retention.disposal.drafts import draft_batch, edit_batch, leave_out
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Batch, Organisation
from documents.retention.schedule.editing import change_rule

LONG_AGO = datetime.date(2015, 1, 1)


def refusal(function, *args, **options):
    with pytest.raises(RefusedError) as caught:
        function(*args, **options)
    return caught.value.code


def listed(batch):
    return set(batch.listed().values_list("document_id", flat=True))


def test_a_draft_takes_only_what_is_due_and_free(make_record, make_rule, archivist):
    due, taken, held, recent = make_record(), make_record(), make_record(), make_record(2190)
    for_ever = make_record(rule=make_rule("030", destination="permanent"))
    first = draft_batch([taken.pk], by=archivist)
    place_hold([held.pk], "Processo", by=archivist)
    ids = [document.pk for document in (due, due, taken, held, recent, for_ever)]

    assert listed(draft_batch(ids, by=archivist)) == {due.pk}
    assert refusal(draft_batch, ids, by=archivist) == "nothing_due"
    assert Batch.objects.count() == 2
    cancel_batch(first, by=archivist)
    assert listed(draft_batch(ids, by=archivist)) == {taken.pk}


def test_submission_drops_what_can_no_longer_go_and_freezes_the_rest(make_record, archivist):
    due, held = make_record(), make_record()
    batch = draft_batch([due.pk, held.pk], by=archivist)
    place_hold([held.pk], "Processo", by=archivist)
    submit_batch(batch, by=archivist)

    assert listed(batch) == {due.pk}
    assert refusal(leave_out, batch, [due.pk], by=archivist) == "wrong_step"
    assert refusal(edit_batch, batch, with_notice=True, remarks={}, by=archivist) == "wrong_step"
    assert refusal(execute_batch, batch, by=archivist) == "wrong_step"


def test_numbers_have_no_gaps_and_start_again_each_year(make_record, submitted, archivist, admin, set_clock):
    set_clock("2031-01-01T02:00")  # Still 2030 in São Paulo.
    cancel_batch(draft_batch([make_record().pk], by=archivist), by=archivist)
    first = submitted(make_record())
    send_back(first, "Rever", by=admin)
    second = submitted(make_record())
    submit_batch(first, by=archivist)
    set_clock("2031-01-01T04:00")

    assert [str(batch) for batch in (first, second, submitted(make_record()))] == [
        "1/2030",
        "2/2030",
        "1/2031",
    ]
    assert first.return_reason == ""


def test_nobody_who_prepared_a_batch_approves_it(make_record, archivist, admin, staff):
    editor, remover, sender = (User.objects.create_user(name, role=Role.ARCHIVIST) for name in "abc")
    documents = [make_record(), make_record()]
    batch = draft_batch([document.pk for document in documents], by=archivist)
    edit_batch(batch, with_notice=True, remarks={}, by=editor)
    leave_out(batch, [documents[0].pk], by=remover)
    submit_batch(batch, by=sender)
    keys = notes_to_acknowledge(batch)

    for person in (archivist, editor, remover, sender):
        assert refusal(approve_batch, batch, keys, by=person) == "second_person"
    for person in (staff, None):
        assert refusal(approve_batch, batch, keys, by=person) == "not_archivist"
    assert refusal(send_back, batch, " ", by=admin) == "reason_needed"
    approve_batch(batch, keys, by=admin)
    assert batch.state == "approved"


def test_the_approver_acknowledges_the_notes_as_they_stand(make_record, submitted, rule, admin):
    batch = submitted(make_record())
    read = notes_to_acknowledge(batch)
    assert refusal(approve_batch, batch, [], by=admin) == "not_acknowledged"
    change_rule(rule.parent, {"notes": "Guardar 52 anos."}, admin)
    assert refusal(approve_batch, batch, read, by=admin) == "not_acknowledged"

    approve_batch(batch, notes_to_acknowledge(batch), by=admin)
    assert batch.lines.get().approved["notes"] == [["020", "Guardar 52 anos."], ["021", rule.notes]]


def test_an_override_is_shown_for_every_record_that_it_makes_due(make_record, make_rule, submitted, admin):
    shortened = make_record(rule=make_rule("040", current_months=1200))
    mate, lengthened = make_record(), make_record(2000)
    for document in (shortened, mate):
        set_dossier(document, "77", by=admin)
    for document in (shortened, lengthened):
        override_period(document, LONG_AGO, "Cópia", by=admin)

    found = due_by_override([shortened.pk, mate.pk, lengthened.pk])
    assert {pk: [c.pk for c in found[pk]] for pk in found} == {
        shortened.pk: [shortened.pk],
        mate.pk: [shortened.pk],
    }
    batch = submitted(mate)
    assert list(split_dossiers(batch)) == [("77", 1)]
    rules_only = [key for key, point in notes_to_acknowledge(batch).items() if point.line]
    assert refusal(approve_batch, batch, rules_only, by=admin) == "not_acknowledged"


def test_execution_waits_until_the_notice_has_run_out_everywhere(make_record, approved, admin, set_clock):
    set_clock("2030-03-01T15:00")
    batch = approved(make_record(), with_notice=True)
    Organisation(pk=1, name="Outra", wait_days=1).save()
    assert refusal(execute_batch, batch, by=admin) == "notice_needed"
    for day in (None, datetime.date(2030, 2, 28), datetime.date(2030, 3, 2)):
        assert refusal(publish_notice, batch, day, "DOU", by=admin) == "invalid_date"
    assert refusal(publish_notice, batch, datetime.date(2030, 3, 1), " ", by=admin) == "invalid_place"
    publish_notice(batch, datetime.date(2030, 3, 1), "DOU", by=admin)

    assert batch.wait_ends_on == datetime.date(2030, 4, 15)
    set_clock("2030-04-16T11:59")
    assert refusal(execute_batch, batch, by=admin) == "notice_wait"
    set_clock("2030-04-16T12:00")
    assert not Job.objects.filter(kind="dispose").exists()
    execute_batch(batch, by=admin)
    assert refusal(cancel_batch, batch, by=admin) == "wrong_step"
    assert list(AuditEntry.objects.filter(action__startswith="batch_").values_list("action", flat=True)) == [
        f"batch_{step}" for step in ("ordered", "notice", "approved", "submitted", "drafted")
    ]


def test_no_notice_is_added_after_approval(make_record, approved, admin):
    assert refusal(publish_notice, approved(make_record()), LONG_AGO, "DOU", by=admin) == "no_notice"


def test_a_document_erased_another_way_leaves_its_batch(make_record, submitted, archivist, admin):
    drafted, frozen = make_record(), make_record()
    draft, batch = draft_batch([drafted.pk], by=archivist), submitted(frozen)
    assert len(erase_documents([drafted.pk, frozen.pk], Way.ERASURE, by=admin).gone) == 2

    assert not draft.items.exists()
    assert refusal(submit_batch, draft, by=archivist) == "nothing_due"
    assert list(batch.items.values_list("state", "spared")) == [("spared", "erased")]


@pytest.mark.django_db(transaction=True)
def test_people_working_at_once_share_no_record_and_no_number(make_record, archivist):
    def draft_and_submit(document):
        try:
            submit_batch(draft_batch([document.pk], by=archivist), by=archivist)
        except RefusedError as error:
            return error.code
        finally:
            connection.close()
        return "submitted"

    documents = [make_record() for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        outcomes = sorted(pool.map(draft_and_submit, documents * 2))

    assert outcomes == ["nothing_due"] * 4 + ["submitted"] * 4
    assert sorted(Batch.objects.values_list("number", flat=True)) == [1, 2, 3, 4]
