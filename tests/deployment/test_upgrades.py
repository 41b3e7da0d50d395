"""Upgrades with real migrations. A later release is this one with a further app."""

import gzip
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.deployment.first_release import FILE_NAME, MISSED
from tests.support import Installation, eventually

MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    operations = [migrations.RunSQL("UPDATE core_user SET username = username || '-upgraded'")]
"""
SETTINGS = "from classifier_site.settings import *\nINSTALLED_APPS.append('later')\n"


@pytest.fixture
def old(tmp_path):
    triagem = Installation(tmp_path / "installation").migrated()
    triagem.query(
        "INSERT INTO core_user (username, password, role, first_name, last_name, email, date_joined, "
        "is_active, is_staff, is_superuser) "
        "VALUES ('ana', '', 'staff', '', '', '', '2025-01-01', true, false, false)"
    )
    return triagem


@pytest.fixture
def later(old, tmp_path):
    migrations = tmp_path / "later" / "migrations"
    migrations.mkdir(parents=True)
    (migrations / "__init__.py").touch()
    (migrations / "0001_initial.py").write_text(MIGRATION)
    (migrations.parent / "settings.py").write_text(SETTINGS)
    release = {"DJANGO_SETTINGS_MODULE": "later.settings", "PYTHONPATH": str(tmp_path)}
    return Installation(old.folder, **{"DATABASE_URL": "", **old.env, **release})


def names(triagem):
    return [name for (name,) in triagem.query("SELECT username FROM core_user")]


def together(*commands):
    """Run each (installation, command line) at once, and give each one's status and standard error."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    processes = [subprocess.Popen(command, env=env, text=True, **pipes) for env, command in commands]
    try:
        return [(process.communicate(timeout=120)[1], process.returncode) for process in processes]
    finally:
        for process in processes:
            process.kill()


def test_one_process_backs_up_then_migrates_and_the_older_ones_stop(old, later):
    with ExitStack() as stack:
        worker = stack.enter_context(old.start("worker", "read"))
        site = stack.enter_context(old.serve("--workers", 0))
        eventually(lambda: old.query("SELECT 1 FROM core_heartbeat"))
        ends = together((later.env, later.command("migrate")), (later.env, later.command("audit", "verify")))
        assert [status for _, status in ends] == [0, 0], ends
        assert (worker.wait(60), site.process.wait(60)) == (1, 1)
    assert old.log.read_text().count("does not know later.0001_initial") == 2

    assert names(old) == ["ana-upgraded"]
    (backup,) = re.findall(r"Its backup is in (.+)", "".join(said for said, _ in ends))
    users = gzip.decompress((Path(backup) / "table-core_user.jsonl.gz").read_bytes())
    assert (b'"ana"' in users, Path(backup).is_relative_to(old.folder / "data" / "backups")) == (True, True)

    commands = [old.command(*line.split()) for line in ("token ana", "migrate", "rqworker read")]
    commands.append([sys.executable, "-c", "import classifier_site.wsgi"])
    for said, status in together(*((old.env, command) for command in commands)):
        assert (status, "upgraded by a later release" in said) == (1, True), said


def test_nothing_is_migrated_without_a_backup_unless_that_is_asked_for(old, later, tmp_path):
    (tmp_path / "file").touch()
    later.env["TRIAGEM_BACKUP_DIR"] = str(tmp_path / "file" / "backups")
    command = later.command("token", "ana")
    failed, forbidden = together((later.env, command), ({**later.env, "TRIAGEM_MIGRATE": "off"}, command))
    assert (failed[1], "migrate --no-backup" in failed[0], "Traceback" in failed[0]) == (1, True, False)
    assert (forbidden[1], "TRIAGEM_MIGRATE is off" in forbidden[0]) == (1, True)
    assert names(old) == ["ana"]
    later.run("migrate", "--no-backup")
    assert names(old) == ["ana-upgraded"]


def test_the_schema_of_an_earlier_release_is_backed_up_and_brought_up_to_date(old):
    assert "Its backup is in" in old.run("migrate", "core", "0003").stderr
    assert "Its backup is in" in old.run("token", "ana").stderr
    assert old.query("SELECT count(*) FROM core_heartbeat") == [(0,)]


def test_a_backup_of_the_first_release_is_restored_and_redone_by_a_worker_alone(tmp_path):
    first = Installation(tmp_path / "first").migrated()
    first.run("shell", "-c", "from tests.deployment.first_release import *; leave_as_released()")
    runs = first.query("SELECT id, kind FROM models_registry_evaluation WHERE kind != 'research' ORDER BY id")
    assert runs == [(1, "history_import"), (2, "history_import"), (4, "zip_upload")]
    results = "SELECT status, version, confidence FROM documents_document WHERE status = 'accepted'"
    first.run("backup", tmp_path / "backups")

    today = Installation(tmp_path / "today")
    today.run("restore", tmp_path / "backups")
    with today.start("worker"):
        eventually(lambda: not today.query("SELECT 1 FROM core_job WHERE state != 'failed'"))

    assert today.query("SELECT kind FROM core_job") == []
    assert today.query("SELECT id, kind FROM documents_run WHERE state = 'done' ORDER BY id") == runs
    assert today.query(results) == first.query(results) != []
    assert today.query("SELECT act, reason FROM retention_change") == [("confirmed", "Contrato.")]
    assert today.query("SELECT count(*), min(preprocessing) > 1 FROM models_registry_trainingtext") == [
        (3, True)
    ]
    assert today.query("SELECT preprocessing > 1 FROM models_registry_scheme") == [(True,)]
    kept = [
        today.query(f"SELECT * FROM models_registry_{name}")
        for name in ("evaluation", "example", "trainingtext")
    ]
    kept.append(today.query("SELECT summary FROM documents_extraction"))
    assert (MISSED in str(kept), FILE_NAME in str(kept)) == (False, False)
