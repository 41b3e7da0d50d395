"""With real commits. The locks are PostgreSQL's when run by `tests.on_postgres`, as `make test` does."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.core.files.base import ContentFile
from django.core.signals import request_finished, request_started
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from core.auditing import linking
from core.auditing.verifying import verify_chain
from core.models import AuditEntry, User
from documents.disputes.models import Conflict
from documents.intake import receive_document
from documents.review import correct_class
from tests.core.auditing.actions import AWKWARD, NOTED, entry, problems
from tests.factories import POLICY, upload

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def links(monkeypatch):
    """How many entries each attempt at linking linked."""
    counts, link = [], linking.link_entries
    monkeypatch.setattr(linking, "link_entries", lambda: counts.append(link()))
    monkeypatch.setattr(linking, "PAUSE_SECONDS", 3600)
    request_finished.send(None)  # An earlier test may have left a download unread.
    return counts


def at_once(tasks):
    start = threading.Barrier(len(tasks))

    def run(task):
        try:
            start.wait(60)
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def test_a_transactions_entries_are_linked_once_after_its_commit(links, monkeypatch):
    monkeypatch.setattr(linking, "BATCH", 100)
    with transaction.atomic():
        with suppress(KeyError), transaction.atomic():
            NOTED.record(None, "undone")
            raise KeyError
        for number in range(250):
            NOTED.record(None, number)
        assert links == []
    verdict = verify_chain()
    assert (links, verdict.intact, verdict.entries, verdict.linked_now) == ([250], True, 250, 0)


def test_many_commits_in_a_request_or_a_block_are_linked_together(links):
    request_started.send(None)
    for number in range(20):
        with linking.linking_together():
            NOTED.record(None, number)
    request_finished.send(None)
    with linking.linking_together():
        for number in range(10):
            NOTED.record(None, number)
    NOTED.record(None)
    NOTED.record(None)
    assert links == [20, 1, 9, 1, 1]


def test_a_failed_link_fails_no_change_and_the_next_makes_up_for_it(links, monkeypatch, caplog):
    def fail():
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(linking, "link_entries", fail)
        NOTED.record(None, "first")
    assert "wait for the next link" in caplog.text
    NOTED.record(None, "second")
    assert (links, entry(1).get().subject, problems()) == ([2], "first", [])


def test_twenty_reviewers_during_a_bulk_upload_meet_no_error(caplog):
    reviews = [(User.objects.create_user(f"reviewer{n}"), upload(seed=n)) for n in range(20)]

    def review(user, document):
        for path in (POLICY, "other/class"):
            correct_class(document, path, by=user)

    def send(batch):
        for number in range(25):
            receive_document(ContentFile(f"%PDF {batch} {number}".encode(), "a.pdf"), by=None)

    def verify():
        assert [problems() for _ in range(10)] == [[]] * 10

    senders = [lambda batch=batch: send(batch) for batch in range(4)]
    at_once([*(lambda pair=pair: review(*pair) for pair in reviews), *senders, verify])
    verdict = verify_chain()
    entries = 20 + 40 + 100 + Conflict.objects.count()
    assert (verdict.intact, verdict.entries, verdict.linked_now) == (True, entries, 0)
    assert "wait for the next link" not in caplog.text


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
def test_an_open_transaction_with_an_entry_holds_up_nobody(staff):
    """With the head locked until the commit, the slow writer and the quick one would wait for each other."""
    recorded, overtaken = threading.Event(), threading.Event()

    @transaction.atomic
    def slow():
        NOTED.record(None, "slow")
        recorded.set()
        assert overtaken.wait(20)
        User.objects.select_for_update().get(pk=staff.pk)

    def quick():
        assert recorded.wait(20)
        with transaction.atomic():
            NOTED.record(User.objects.select_for_update().get(pk=staff.pk), "quick")
        overtaken.set()

    at_once([slow, quick])
    assert (entry(1).get().subject, entry(2).get().subject, problems()) == ("quick", "slow", [])


@pytest.mark.long
def test_the_migration_chains_existing_entries(staff):
    def migrate(targets):
        return MigrationExecutor(connection).migrate(targets)

    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    try:
        old = migrate([("core", "0001_initial")]).apps.get_model("core", "AuditEntry")
        old.objects.create(action="old", subject="first", actor_id=staff.pk, details=AWKWARD)
        old.objects.bulk_create(old(action="old", subject=number) for number in range(2001))
    finally:
        migrate(latest)
    verdict = verify_chain()
    assert (verdict.intact, verdict.entries, verdict.linked_now) == (True, 2002, 0)
    assert list(AuditEntry.objects.values_list("sequence", flat=True)) == list(range(2002, 0, -1))
    NOTED.record(None)
    entry(1).update(actor=None)
    assert problems(verdict.head) == [("changed", 1)]
