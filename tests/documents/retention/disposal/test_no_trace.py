import datetime

import pytest
from django.db import transaction

from documents.retention.custody.dossiers import follow_process, set_dossier
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.models import Clearance
from documents.retention.custody.overrides import override_period
from documents.retention.custody.standing import drop_criterion, stand_for
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, send_back, submit_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import eliminated
from documents.retention.protection.models import Question
from documents.retention.schedule.editing import change_rule
from tests.documents.deletion.traces import CLASS, WORDS, plant, run_jobs, scan

PLACES = {
    "dossier": "retention_custody",
    "override": "retention_change",
    "hold": "retention_hold",
    "person": "retention_criterion",
    "dropped": "retention_drop",
    "cleared": "retention_clearance",
    "process": "retention_question",
    "sent_back": "retention_batch",
    "unit": "documents_document",
}
TYPED = {name: f"{name}7vrelquim" for name in PLACES}
NEEDLES = {name: word.encode() for name, word in TYPED.items()}


@pytest.mark.django_db(transaction=True)
def test_a_disposed_document_leaves_no_trace(submitted, archivist, admin):
    planted = plant(admin)
    document = planted.document
    type(document).objects.update(unit=TYPED["unit"])
    change_rule(planted.rule, {"current_months": 1200}, admin)
    set_dossier(document, TYPED["dossier"], by=admin)
    override_period(document, datetime.date(2005, 1, 1), TYPED["override"], by=admin)
    with transaction.atomic():
        follow_process(document, TYPED["process"], admin)
    Question.objects.update(declined=True)
    Clearance.objects.create(document=document, up_to=0, reason=TYPED["cleared"])
    hold = place_hold([document.pk], TYPED["hold"], by=admin)
    stand_for(hold, people=[TYPED["person"], WORDS["metadata"]], by=admin)
    drop_criterion(hold.criteria.last(), TYPED["dropped"], by=admin)
    before = scan(NEEDLES)
    release_hold(hold, TYPED["hold"], by=admin)
    batch = submitted(document)
    send_back(batch, TYPED["sent_back"], by=admin)
    found = scan(NEEDLES) | before
    assert [name for name, table in PLACES.items() if table not in found[name]] == []
    traces = planted.traces()
    assert traces.keys() >= WORDS.keys()
    assert "documents_searchentry" in traces["metadata"]

    submit_batch(batch, by=archivist)
    approve_batch(batch, notes_to_acknowledge(batch), by=admin)
    execute_batch(batch, by=admin, accept_loss=True)
    run_jobs()

    assert planted.traces() | scan(NEEDLES) == {}
    ids = scan({"hex": document.pk.hex.encode(), "dashed": str(document.pk).encode()})
    kept = {"core_auditentry", "documents_read", "handover_change", "retention_item"}
    assert set().union(*ids.values()) - {"sqlite"} == kept
    left = eliminated(document.pk)
    assert (left.batch.state, left.class_path, left.pages, left.size) == (
        "done",
        CLASS,
        12,
        len(planted.data),
    )
