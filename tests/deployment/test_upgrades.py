"""Upgrades with real migrations. A later release is this one with a further app."""

import gzip
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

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
