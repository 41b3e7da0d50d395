import datetime

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from core.errors import RefusedError
from core.jobs import claim_next, drain, run_claim, sweep
from core.models import AuditEntry, Job
from documents.deletion import leftovers
from documents.deletion.examples import confirm_example
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.models import Event
from documents.retention.custody.overrides import override_period
from documents.retention.decisions import confirm_retention
from documents.retention.disposal import execution
from documents.retention.disposal.batches import take_out
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch, job_of, resume_batch
from documents.retention.disposal.models import eliminated
from documents.retention.models import Record
from documents.retention.schedule.editing import change_rule, delete_rule
from documents.storage.files import original_name
from tests.factories import POLICY, teach, upload


def run(batch, by, **options):
    execute_batch(batch, by=by, **options)
    drain("read")
    batch.refresh_from_db()
    return dict(batch.items.values_list("document_id", "spared"))


def is_stored(document):
    return default_storage.exists(original_name(document.sha256))


def test_each_record_is_checked_again(make_record, make_rule, approved, admin):
    heading = make_rule("050", heading=True)
    noted, shortened = make_rule("051", parent=heading), make_rule("060")
    goes, held, moved, later, overridden, objected = (make_record() for _ in range(6))
    under_note, under_terms = make_record(rule=noted), make_record(rule=shortened)
    batch = approved(goes, held, moved, later, overridden, objected, under_note, under_terms)
    hold = place_hold([held.pk], "Processo", by=admin)
    confirm_retention(Record.objects.get(pk=moved.pk), make_rule("070"), by=admin, reason="Outra")
    record_event([later.pk, overridden.pk], datetime.date(2190, 1, 1), by=admin)
    override_period(overridden, datetime.date(2015, 1, 1), "Cópia", by=admin)
    take_out(batch, [objected.pk], by=admin)
    change_rule(heading, {"notes": "Guardar 52 anos."}, admin)
    change_rule(shortened, {"current_months": 12}, admin)

    assert run(batch, admin) == {
        goes.pk: "",
        held.pk: "hold",
        moved.pk: "rule",
        later.pk: "not_due",
        overridden.pk: "override",
        objected.pk: "objection",
        under_note.pk: "terms",
        under_terms.pk: "terms",
    }
    assert (batch.state, is_stored(goes), eliminated(held.pk)) == ("done", False, None)
    assert [is_stored(document) for document in Document.objects.all()] == [True] * 7
    release_hold(hold, "Encerrado", by=admin)
    assert draft_batch([held.pk, under_note.pk], by=admin).items.count() == 2


def test_an_acknowledged_override_goes_and_its_rule_can_be_deleted(make_record, make_rule, approved, admin):
    rule = make_rule("040", current_months=1200)
    document = make_record(rule=rule)
    override_period(document, datetime.date(2015, 1, 1), "Cópia", by=admin)
    run(approved(document), admin)
    delete_rule(rule, admin)

    left = eliminated(document.pk)
    assert (left.line.code, left.line.edition, left.year, left.by_override) == (
        "040",
        "Tabela 2020",
        2010,
        True,
    )


def test_an_override_that_replaces_the_acknowledged_one_is_spared(make_record, make_rule, approved, admin):
    document = make_record(rule=make_rule("040", current_months=1200))
    override_period(document, datetime.date(2015, 1, 1), "Cópia", by=admin)
    batch = approved(document)
    record_event([document.pk], datetime.date(2020, 1, 1), by=admin)
    override_period(document, datetime.date(2015, 1, 1), "Outro motivo", by=admin)
    run(batch, admin)
    assert (batch.items.get().spared, is_stored(document)) == ("override", True)


def test_a_killed_execution_resumes_and_heeds_a_hold_placed_meanwhile(
    make_record, approved, admin, monkeypatch
):
    monkeypatch.setattr(execution, "CHUNK", 2)
    documents = [make_record(2000 + n) for n in range(5)]
    batch = approved(*documents)
    execute_batch(batch, by=admin)
    drain("read", limit=1)
    erase = execution.erase_documents

    def erase_and_die(*args, **options):
        erase(*args, **options)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(execution, "erase_documents", erase_and_die)
        drain("read")
    assert (Document.objects.count(), batch.listed().count()) == (3, 3)
    place_hold([documents[2].pk], "Processo", by=admin)
    Job.objects.update(lease_ends_at=timezone.now())
    sweep()
    drain("read")

    batch.refresh_from_db()
    assert batch.state == "done"
    assert [is_stored(document) for document in documents] == [False, False, True, False, False]
    assert AuditEntry.objects.filter(action="document_erased").count() == 4


def test_no_certificate_while_a_file_remains(make_record, approved, admin, monkeypatch, client):
    def refuse(_sha256):
        raise PermissionError

    batch = approved(document := make_record())
    execute_batch(batch, by=admin)
    with monkeypatch.context() as patch:
        patch.setattr(leftovers, "delete_unused_original", refuse)
        while Job.objects.filter(state="waiting").update(not_before=timezone.now()):
            run_claim(claim_next("read"))
    batch.refresh_from_db()
    assert (batch.state, job_of(batch).error, is_stored(document)) == ("executing", "PermissionError", True)

    resume_batch(batch, by=admin)
    drain("read")
    batch.refresh_from_db()
    assert (batch.state, is_stored(document)) == ("done", False)


@pytest.mark.parametrize("replace", [True, False])
def test_a_last_example_goes_only_with_a_replacement_or_consent(make_record, approved, admin, replace):
    example, newer = teach()[0], upload()
    batch = approved(make_record(document=example))
    with pytest.raises(RefusedError, match="last example"):
        execute_batch(batch, by=admin)
    if replace:
        confirm_example(newer.pk, newer.version, by=admin)

    assert run(batch, admin, accept_loss=not replace) == {example.pk: ""}
    assert eliminated(example.pk).class_path == POLICY


def test_a_loss_that_nobody_accepted_is_spared(make_record, approved, admin):
    example = teach()[0]
    batch = approved(make_record(document=example))
    hold = place_hold([example.pk], "Processo", by=admin)
    execute_batch(batch, by=admin)
    release_hold(hold, "Encerrado", by=admin)
    drain("read")

    assert (batch.items.get().spared, is_stored(example)) == ("example", True)


def test_a_dossier_goes_whole_though_its_event_is_in_the_first_chunk(
    make_record, approved, admin, monkeypatch
):
    monkeypatch.setattr(execution, "CHUNK", 1)
    documents = [make_record(2000 + n) for n in range(3)]
    Event.objects.exclude(document=documents[0]).delete()
    for document in documents:
        set_dossier(document, "77", by=admin)

    assert run(approved(*documents), admin) == {document.pk: "" for document in documents}
    assert not Document.objects.exists()
