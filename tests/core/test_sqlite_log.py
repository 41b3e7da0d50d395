"""SQLite's log stays short, and no checkpoint begins on a log that a writer could start afresh."""

import sqlite3
import struct
import subprocess
import sys
from contextlib import closing

import pytest
from django.db import connection, transaction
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


def test_the_releases_that_have_the_fix():
    fixed = [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]
    others = [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)]
    assert [version for version in fixed + others if not log.has_reset_bug(version)] == fixed
