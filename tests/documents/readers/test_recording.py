import errno
import io
import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.auditing.linking import link_entries
from core.jobs import CHORES
from core.models import AuditEntry
from documents.models import Document, Status
from documents.readers import pending, recording
from documents.readers.models import ON_A_PAGE, Read
from documents.readers.seals import broken_seals
from tests.documents.retention.records import make_record
from tests.factories import bare_document, upload
from tests.support import eventually


def reads():
    return list(Read.objects.order_by("pk").values_list("act", "token_id"))


@pytest.fixture
def clock(monkeypatch):
    """Stands still until `clock(...)` moves it."""
    moments = [timezone.now() + timedelta(hours=1)]  # Ahead, so that new jobs are due.
    monkeypatch.setattr(timezone, "now", lambda: moments[-1])
    return lambda **step: moments.append(moments[-1] + timedelta(**step))


@pytest.fixture
def busy(monkeypatch):
    """Reads go to their files, and stay there."""
    monkeypatch.setattr(recording, "is_storing", lambda: True)
    monkeypatch.setattr(pending, "store_in_background", lambda: None)


def test_repeats_collapse_within_an_hour_for_each_act_and_channel(browser, bearer, admin, clock):
    address = f"/documents/{upload().pk}"
    for _ in range(2):
        for path in ("/", "/pages/1/", "/download/"):
            browser.get(address + path)
        browser.get(f"/api/v1{address}/file", headers=bearer)
    token = admin.tokens.get().pk
    assert reads() == [("opened", ON_A_PAGE), ("downloaded", ON_A_PAGE), ("downloaded", token)]

    clock(hours=1)
    browser.get(f"{address}/pages/1/")
    assert reads()[3:] == [("pictured", ON_A_PAGE)]


def test_polling_refusals_and_lists_without_values_are_no_reads(browser, bearer):
    document = bare_document("nota.pdf")
    assert browser.get(f"/api/v1/documents/{document.pk}", headers=bearer).json()["status"] == "queued"
    assert browser.get(f"/api/v1/documents/{document.pk}/file", headers=bearer).status_code == 503
    Document.objects.update(status=Status.UNKNOWN, reason="too_little_text")
    assert len(browser.get("/api/v1/documents", headers=bearer).json()["items"]) == 1
    assert browser.head(f"/documents/{document.pk}/").status_code == 200
    assert reads() == []


def test_an_export_takes_one_statement_however_many_documents(browser):
    Document.objects.bulk_create(Document(sha256=f"{n:064x}", size=1, filename="a.pdf") for n in range(1200))
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            browser.post("/selection/export.csv", {"all": "1"})
        assert sum(Read._meta.db_table in query["sql"] for query in queries) == 1
    assert reads() == [("exported", ON_A_PAGE)] * 1200


@contextmanager
def write_lock_held():
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has one lock for all writers")
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.django_db(transaction=True)
def test_a_read_goes_on_while_another_writes_and_is_stored_afterwards(browser, clock):
    document = make_record()
    link_entries()  # Or the end of the next request would, and wait for the lock.
    with write_lock_held(), CaptureQueriesContext(connection) as queries:
        for _ in range(2):
            assert browser.get(f"/documents/{document.pk}/download/").status_code == 200
        assert f"PRAGMA busy_timeout={recording.LOCK_WAIT_MS}" in [query["sql"] for query in queries]
        assert (reads(), len(pending.pending_files())) == ([], 1)
        assert "still being stored" in browser.get("/reads/").text
    eventually(lambda: not pending.is_storing())

    assert (reads(), pending.pending_files()) == ([("downloaded", ON_A_PAGE)], [])
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA busy_timeout").fetchone() == (60_000,)


@pytest.mark.django_db(transaction=True)
def test_reads_that_a_crash_left_waiting_are_in_the_next_backup(browser, busy, tmp_path):
    make_record()
    browser.post("/selection/export.csv", {"all": "1"})
    assert reads() == []

    call_command("backup", tmp_path / "backups", stdout=io.StringIO(), stderr=io.StringIO())

    [manifest] = tmp_path.glob("backups/snapshots/*/manifest.json")
    assert json.loads(manifest.read_text())["tables"][Read._meta.db_table]["rows"] == 1


def test_content_is_withheld_if_its_read_can_be_kept_nowhere(browser, busy, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    document = make_record()
    monkeypatch.setattr(pending.AtomicFileSystemStorage, "save", full)
    assert browser.get(f"/documents/{document.pk}/download/").status_code == 503


def tend():
    for chore in CHORES:
        chore()


def test_verify_finds_sealed_reads_that_were_changed_and_a_damaged_file(browser, clock, tmp_path):
    for _ in range(3):
        browser.get(f"/documents/{make_record().pk}/download/")
    tend()
    assert not AuditEntry.objects.filter(action="reads_sealed").exists()
    clock(days=1)
    tend()
    tend()
    assert AuditEntry.objects.filter(action="reads_sealed").count() == 1
    call_command("verify", stdout=io.StringIO(), stderr=io.StringIO())

    Read.objects.update(act="opened")
    assert len(list(broken_seals())) == 1
    Read.objects.update(act="downloaded")
    Read.objects.latest("pk").delete()
    (tmp_path / "pending-reads").mkdir()
    (tmp_path / "pending-reads" / "cut.json").write_text('{"user"')
    with pytest.raises(CommandError, match="Problems: 2"):
        call_command("verify", stdout=(out := io.StringIO()), stderr=io.StringIO())
    assert "reads_changed" in out.getvalue() and "reads_damaged" in out.getvalue()


def test_old_reads_are_deleted_and_the_rest_still_verifies(browser, clock, settings):
    old, recent = make_record(), make_record()
    for document in (old, recent):
        browser.get(f"/documents/{document.pk}/download/")
        clock(days=2)
        tend()
    for seal, read in zip(
        AuditEntry.objects.filter(action="reads_sealed").order_by("pk"),
        Read.objects.order_by("pk"),
        strict=True,
    ):
        seal.at = read.at + timedelta(days=2)  # A field's default does not follow the test's clock.
        seal.save()

    settings.READS_KEPT_DAYS = 0
    tend()
    assert Read.objects.count() == 2
    settings.READS_KEPT_DAYS = 1
    tend()
    assert [read.document_id for read in Read.objects.all()] == [recent.pk]
    assert list(broken_seals()) == []
