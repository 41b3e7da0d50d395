"""SQLite's log stays short, and no checkpoint begins on a log that a writer could start afresh."""

import sqlite3
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from unittest.mock import Mock, patch

import pytest
from django.db import connection, transaction
from django.urls import reverse
from filelock import FileLock

from core.models import User
from core.sqlite3 import log

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own"),
]
STEP = 2**19


@pytest.fixture
def name(staff):
    name = connection.settings_dict["NAME"]
    assert log.checkpoint(name, empty=True)
    return name


def write(letter):
    User.objects.update(first_name=chr(65 + letter % 26) * STEP)


def frames(name):
    """The log's frames, and how many are copied. Closing that file in this process would drop its locks."""
    read = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read(100))"
    header = subprocess.check_output([sys.executable, "-S", "-c", read, f"{name}-shm"])
    return struct.unpack("=16xI76xI", header)


@pytest.mark.parametrize("write", [write, transaction.atomic(write)])
def test_the_log_stays_short_without_automatic_checkpoints(name, write):
    sizes = [write(number) or log.log_bytes(name) for number in range(30)]
    assert connection.cursor().execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
    assert log.LIMIT <= max(sizes) < log.LIMIT + 2 * STEP


@pytest.mark.parametrize("empty", [False, True])
def test_a_checkpoint_never_begins_on_a_log_that_is_all_copied(name, monkeypatch, empty):
    class Watched(sqlite3.Connection):
        def execute(self, sql):
            if "wal_checkpoint" in sql:
                seen.append(frames(name))
            return super().execute(sql)

    write(0)
    assert log.checkpoint(name)
    seen, connect = [frames(name)], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *args, **kwargs: connect(*args, factory=Watched, **kwargs))
    assert log.checkpoint(name, empty=empty)
    assert [written - copied for written, copied in seen] == [0, 1]
    assert (log.log_bytes(name) == 0) == empty


def test_checkpoints_take_turns(name):
    write(0)
    with FileLock(f"{name}-checkpoint"):
        assert (log.checkpoint(name), frames(name)[1]) == (False, 0)


def test_a_long_reader_meets_few_tries_and_the_log_shrinks_after_it(name, monkeypatch):
    tries, checkpoint = [], log.checkpoint
    monkeypatch.setattr(log, "checkpoint", lambda name: tries.append(1) or checkpoint(name, wait_ms=1))
    with closing(sqlite3.connect(name, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM core_job").fetchall()
        for number in range(30):
            write(number)
        assert log.log_bytes(name) > 3 * log.LIMIT
        assert 3 <= len(tries) <= 7
    for number in range(12):
        write(number)
    assert log.log_bytes(name) < log.LIMIT + 2 * STEP


def test_a_checkpoint_that_fails_does_not_fail_the_commit_before_it(name, monkeypatch, caplog):
    monkeypatch.setattr(log, "LIMIT", 0)
    monkeypatch.setattr(log, "checkpoint", lambda name: sqlite3.connect(f"{name}/missing"))
    transaction.atomic(write)(1)
    assert (User.objects.get().first_name[0], "could not be copied" in caplog.text) == ("B", True)


def survives_races(name, races, *, with_the_page):
    """Commit just as `log.checkpoint` begins, on a log that was all copied, and say whether all rows last.

    A large memory map widens the gap, since SQLite drops it between its two looks at the log. The checkpoint
    is passive, as any other becomes when it times out.
    """
    with ExitStack() as opened, ThreadPoolExecutor(1) as thread:
        writer, mapped = (
            opened.enter_context(
                closing(sqlite3.connect(name, isolation_level=None, check_same_thread=False))
            )
            for _ in range(2)
        )

        def add(rows):
            for _ in range(rows):
                writer.execute("INSERT INTO kept VALUES (zeroblob(3000))")

        def execute(sql):
            if "wal_checkpoint" in sql:
                racing = thread.submit(lambda: time.sleep(0.0002) or add(3))
                mapped.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                racing.result()
                return writer.execute("SELECT 0")
            return writer.execute(sql if with_the_page else "SELECT 0")

        writer.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; CREATE TABLE kept (b)")
        writer.execute(
            "CREATE TABLE padding AS WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 16000)"
            " SELECT zeroblob(3900) AS b FROM n"
        )
        mapped.executescript("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA mmap_size=1000000000")
        with patch.object(sqlite3, "connect", return_value=Mock(execute=execute)):
            for _ in range(races):
                mapped.execute("SELECT sum(length(b)) FROM padding").fetchall()
                add(20)
                writer.execute("PRAGMA wal_checkpoint").fetchall()
                assert log.checkpoint(name)
                add(30)
                writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    with closing(sqlite3.connect(name)) as again:
        return again.execute("SELECT sum(length(b)) FROM kept").fetchone() == (races * 53 * 3000,)


@pytest.mark.long
def test_the_race_that_corrupts_a_database_does_not_with_the_page_committed_first(tmp_path):
    assert survives_races(tmp_path / "ours", 20, with_the_page=True)
    with suppress(sqlite3.DatabaseError):
        if survives_races(tmp_path / "bare", 20, with_the_page=False):
            pytest.skip("the bug did not strike even without the page: this SQLite may have the fix")


def test_the_releases_that_have_the_fix():
    fixed = [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]
    others = [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)]
    assert [version for version in fixed + others if not log.has_reset_bug(version)] == fixed


@pytest.mark.parametrize("affected", [True, False])
def test_operations_says_what_exposure_remains(client, admin, monkeypatch, affected):
    monkeypatch.setattr("core.views.jobs.has_reset_bug", lambda: affected)
    client.force_login(admin)
    assert (
        f"SQLite {sqlite3.sqlite_version} has a rare fault" in client.get(reverse("jobs")).text
    ) == affected
