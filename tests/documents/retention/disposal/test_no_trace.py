import datetime

import pytest

from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.holds import place_hold, release_hold
from documents.retention.custody.overrides import override_period
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, send_back, submit_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import eliminated
from documents.retention.schedule.editing import change_rule
from tests.documents.deletion.traces import CLASS, WORDS, plant, run_jobs, scan

TYPED = {name: f"{name}7vrelquim" for name in ("dossier", "override", "hold", "sent_back", "unit")}


@pytest.mark.django_db(transaction=True)
def test_a_disposed_document_leaves_no_trace(submitted, archivist, admin):
    planted = plant(admin)
    document = planted.document
    type(document).objects.update(unit=TYPED["unit"])
    change_rule(planted.rule, {"current_months": 1200}, admin)
    set_dossier(document, TYPED["dossier"], by=admin)
    override_period(document, datetime.date(2005, 1, 1), TYPED["override"], by=admin)
    release_hold(place_hold([document.pk], TYPED["hold"], by=admin), TYPED["hold"], by=admin)
    batch = submitted(document)
    send_back(batch, TYPED["sent_back"], by=admin)
    typed = {name: word.encode() for name, word in TYPED.items()}
    assert scan(typed).keys() == TYPED.keys()
    assert planted.traces().keys() >= WORDS.keys()

    submit_batch(batch, by=archivist)
    approve_batch(batch, notes_to_acknowledge(batch), by=admin)
    execute_batch(batch, by=admin, accept_loss=True)
    run_jobs()

    assert planted.traces() | scan(typed) == {}
    left = eliminated(document.pk)
    assert (left.batch.state, left.class_path, left.pages, left.size) == (
        "done",
        CLASS,
        12,
        len(planted.data),
    )
