"""A branch disposes of its own records, and of no others."""

import pytest
from django.urls import reverse

from core.errors import ForbiddenError
from core.units import find_unit
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.overrides import override_period
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.batches import approve_batch, submit_batch
from documents.retention.disposal.drafts import draft_batch
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Batch, batches_for
from documents.units import merge_unit
from tests.documents.deletion.traces import run_jobs
from tests.documents.retention.records import make_record, make_rule
from tests.documents.retention.units.branches import LONG_AGO, SHARED_PROCESS, archivist_of, shared_rule


def due(unit):
    document = make_record(shared_rule(), unit=unit)
    record_event([document.pk], LONG_AGO, by=None)
    return document


def approved(documents, by, approver):
    batch = draft_batch([document.pk for document in documents], by=by)
    submit_batch(batch, by=by)
    approve_batch(batch, notes_to_acknowledge(batch), by=approver)
    return batch


def test_everything_due_is_the_branchs_own(desk):
    ours, *_others = (due(unit) for unit in ("Norte", "Sul", ""))
    desk.post(reverse("disposal-new"), {"all": "1"})
    assert [item.document_id for item in Batch.objects.get().items.all()] == [ours.pk]


def test_a_batch_of_several_units_is_the_head_offices_but_each_learns_of_its_own(
    north, desk, archivist, admin
):
    ours, theirs, nobodys = (due(unit) for unit in ("Norte", "Sul", ""))
    batch = approved([ours, theirs, nobodys], archivist, admin)
    with pytest.raises(ForbiddenError):
        execute_batch(batch, by=north)
    execute_batch(batch, by=admin)
    run_jobs()
    assert desk.get(reverse("disposal-certificate", args=[batch.pk])).status_code == 404
    assert [desk.get(f"/api/v1/documents/{one.pk}").status_code for one in (ours, theirs, nobodys)] == [
        410,
        404,
        404,
    ]


def test_a_record_that_moves_to_another_unit_after_the_order_stays(north, archivist):
    gone, moved = due("Norte"), due("Norte")
    batch = approved([gone, moved], north, archivist)
    execute_batch(batch, by=north)
    Document.objects.filter(pk=moved.pk).update(unit="Sul")
    run_jobs()
    assert dict(batch.items.values_list("document_id", "spared")) == {gone.pk: "", moved.pk: "moved"}
    assert (list(Document.objects.all()), list(batches_for(north))) == ([moved], [])


def test_an_executed_batch_follows_a_merge(north, south, archivist, admin):
    batch = approved([due("Norte")], north, archivist)
    execute_batch(batch, by=north)
    run_jobs()
    assert [list(batches_for(user)) for user in (north, south)] == [[batch], []]
    merge_unit(find_unit("Norte"), find_unit("Sul"), by=admin)
    assert list(batches_for(south)) == [batch]


def test_an_approver_is_not_shown_why_another_unit_overrode_its_record(north, desk_of, archivist):
    ours, theirs = due("Norte"), make_record(make_rule(600), unit="Sul")
    for document in (ours, theirs):
        set_dossier(document, SHARED_PROCESS, by=None)
    override_period(theirs, LONG_AGO, "Pedido de Fulana", by=archivist)
    submit_batch(batch := draft_batch([ours.pk], by=north), by=north)
    url = reverse("disposal-batch", args=[batch.pk])
    page = desk_of(archivist_of("Norte")).get(url).text
    assert ("a record of another unit" in page, "Fulana" in page, "splits" in page) == (True, False, False)
    assert "Fulana" in desk_of(archivist).get(url).text
