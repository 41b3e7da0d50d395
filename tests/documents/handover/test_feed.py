"""The feed of changes, and the webhooks' ready event."""

import json

import pytest
from django.utils import timezone

from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.fields.desk.oversight import set_oversight
from documents.handover import feed
from documents.handover.keeping import refresh
from documents.handover.models import Change
from documents.hooks import Way
from documents.webhooks.models import Event, WebhookDelivery, WebhookTarget
from tests.documents.fields.doctypes.cases import caller
from tests.documents.handover.office import approve_all, confined, correct, policy, taught, work

pytestmark = pytest.mark.django_db


def follower(client, user, cursor=""):
    """Each call gives what has happened since the last, in pages of two."""
    call = caller(client, user)

    def news():
        nonlocal cursor
        work()
        items, more = [], True
        while more:
            page = call("get", f"/changes?limit=2&cursor={cursor}").json()
            items, cursor, more = items + page["items"], page["next"], page["more"]
        return [(item["type"], item["document"]) for item in items]

    return news


def test_the_feed_and_the_webhook_tell_each_change_once(client, staff, admin):
    taught()
    WebhookTarget.objects.create(url="https://example.com/hook", events=[Event.READY], paused=True)
    news = follower(client, staff, "latest")
    assert news() == []
    document = policy("B-200")

    def kinds():
        return [kind for kind, pk in news() if pk == str(document.pk)]

    assert kinds()[-2:] in (["values_changed", "ready"], ["ready", "classified"])
    set_oversight(0.8, 0, by=None)
    refresh([document.pk])  # Caught in the middle of a re-read.
    work()
    approve_all(document, staff)
    assert kinds() == []
    correct(document, "Prêmio", "1,00")
    assert kinds() == ["values_changed", "ready"]
    bin_documents([document.pk], by=staff)
    assert kinds() == ["no_longer_ready", "binned"]
    restore_documents([document.pk], by=staff)
    assert kinds() == ["restored", "ready"]
    bodies = [json.loads(body) for body in WebhookDelivery.objects.values_list("body", flat=True)]
    assert [body["data"] for body in bodies] == [{"id": str(document.pk), "external_id": ""}] * 3
    erase_documents([document.pk], Way.ERASURE, by=admin)
    assert kinds() == ["erased"]
    assert Change.objects.filter(document_id=document.pk).count() == 1


def test_a_confined_user_follows_only_their_units(client, admin):
    news = follower(client, confined("Sul"))
    ours, theirs = taught(unit="Sul"), policy("B-200", unit="Norte")
    assert {pk for _kind, pk in news()} == {str(ours.pk)}
    erase_documents([ours.pk, theirs.pk], Way.ERASURE, by=admin)
    assert news() == [("erased", str(ours.pk))]


def test_old_changes_go_and_a_cursor_that_would_skip_them_is_refused(client, staff):
    call = caller(client, staff)
    early = call("get", "/changes").json()["next"]
    policy()
    late = call("get", "/changes").json()["next"]
    Change.objects.update(at=timezone.now() - feed.KEPT_FOR)
    feed.drop_old_changes()
    assert not Change.objects.exists()
    answers = [call("get", f"/changes?cursor={cursor}") for cursor in (early, late, "1")]
    assert [answer.status_code for answer in answers] == [410, 200, 422]
