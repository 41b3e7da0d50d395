from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from core.jobs import drain
from core.models import Job
from documents.deletion.erasing import erase_documents
from documents.fields.teaching import teach_field
from documents.hooks import Way
from documents.review import correct_class, undo_decision
from documents.samples import text_pdf
from documents.webhooks import targets
from documents.webhooks.events import announce_results
from documents.webhooks.models import Event, WebhookDelivery
from tests.documents.retention.records import make_record
from tests.documents.webhooks.receivers import receiving
from tests.factories import HOME, POLICY, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db

NOTIFY = Job.objects.filter(queue="notify")


def hasten():
    """Skip to the next attempt, and return how far off it was."""
    wait = NOTIFY.earliest("not_before").not_before - timezone.now()
    NOTIFY.update(not_before=timezone.now())
    return wait


def states(target):
    return list(target.deliveries.order_by("created_at").values_list("state", "attempts"))


def test_a_documents_way_is_told(target, receiver, staff):
    document = upload()
    teach()
    drain("read")
    document.refresh_from_db()
    rescored = document.status
    correct_class(document, POLICY, by=staff)
    undo_decision(correct_class(document, HOME, by=staff), by=staff)
    drain("notify")
    told = [event for event in receiver.events if event["data"]["id"] == str(document.pk)]
    assert [(e["type"], *map(e["data"].get, ("version", "status", "class"))) for e in told] == [
        ("document.classified", 2, "unknown", None),
        ("document.classified", 3, rescored, POLICY),
        ("document.confirmed", 4, "confirmed", POLICY),
        ("document.corrected", 5, "confirmed", HOME),
        ("document.decision_undone", 6, "confirmed", POLICY),
    ]
    assert set(states(target)) == {("delivered", 1)}
    assert not NOTIFY.exists()


def test_only_the_chosen_events_are_sent_and_they_hold_no_name_or_value(receiver):
    targets.add_target(receiver.url, [Event.VALUES], by=None)
    lines = ["Recibo de pagamento do seguro", "Vencimento: 03/04/2025"]
    slips = [upload_bytes(text_pdf([*lines, f"Contrato: ZQ-{n}00"]), "fulana.pdf") for n in (1, 2)]
    for slip in slips:
        correct_class(slip, "acme/slip", by=None)
    teach_field(slips[0], "contrato", "text", "ZQ-100", by=None)
    drain("read")
    drain("notify")
    told = [(event["type"], event["data"]["id"]) for event in receiver.events]
    assert told == [("document.values_changed", str(slip.pk)) for slip in slips]
    assert not any(word in str(receiver.events) for word in ("fulana", "ZQ-"))


def test_a_change_that_is_rolled_back_tells_nothing(target):
    document = upload()
    drain("notify")
    with transaction.atomic():
        correct_class(document, POLICY, by=None)
        assert NOTIFY.exists()
        transaction.set_rollback(True)
    assert (NOTIFY.count(), states(target)) == (0, [("delivered", 1)])


def test_without_a_target_many_documents_cost_one_query(django_assert_num_queries):
    documents = [make_record(), make_record()]
    with django_assert_num_queries(1):
        announce_results(*documents)


def test_attempts_spread_over_a_day_and_a_retry_keeps_the_id(target, receiver):
    receiver.status, waits = 500, []
    announce_results(make_record())
    while drain("notify") and NOTIFY.exists():
        waits.append(hasten())
    assert waits == sorted(waits)
    assert timedelta(hours=23) < sum(waits, timedelta()) < timedelta(hours=25)
    assert states(target) == [("failed", 9)]
    receiver.status = 200
    targets.retry_deliveries(target)
    drain("notify")
    assert states(target) == [("delivered", 1)]
    sent = {(request.headers["webhook-id"], request.body) for request in receiver.requests}
    assert sent == {(str(one.pk), one.body.encode()) for one in target.deliveries.all()}


def test_a_dead_target_is_tried_once_while_another_gets_everything(target, receiver):
    receiver.answer = lambda request: None  # It hangs up.
    with receiving() as other:
        targets.add_target(other.url, Event.values, by=None)
        for _ in range(2):
            announce_results(make_record(), make_record())
            drain("notify")
    assert (len(receiver.requests), len(other.requests)) == (1, 4)
    del receiver.answer
    hasten()
    drain("notify")
    assert states(target) == [("delivered", 2), *[("delivered", 1)] * 3]


def test_what_waited_a_day_behind_a_dead_target_fails(target, receiver):
    receiver.answer = lambda request: None
    announce_results(make_record(), make_record())
    target.deliveries.update(queued_at=timezone.now() - timedelta(hours=26))
    drain("notify")
    assert (states(target), NOTIFY.count()) == ([("failed", 1), ("failed", 0)], 0)


def test_a_pause_loses_nothing_and_doubles_nothing(target, receiver):
    targets.pause_target(target, by=None)
    announce_results(make_record())
    drain("notify")
    announce_results(make_record())
    assert receiver.events == []
    targets.resume_target(target, by=None)
    assert drain("notify") == len(receiver.events) == 2


def test_an_erased_document_leaves_no_delivery(target, receiver):
    document = make_record()
    announce_results(document)
    erase_documents([document.pk], Way.ERASURE, by=None)
    drain("notify")
    assert (WebhookDelivery.objects.count(), receiver.events, NOTIFY.count()) == (0, [], 0)


def test_old_deliveries_are_pruned(target):
    targets.send_test(target)
    drain("notify")
    target.deliveries.update(created_at=timezone.now() - timedelta(days=31))
    announce_results(make_record())
    drain("notify")
    assert target.deliveries.get().event == Event.CLASSIFIED
