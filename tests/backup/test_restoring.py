"""Real installations, restored through the command line."""

import json
import subprocess
from itertools import pairwise

import pytest

from models_registry.training_process import has_tensorflow
from tests.buckets import s3_server
from tests.databases import new_database
from tests.servers import postgres_server
from tests.support import Installation


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as server:
        yield server.url


def inside(installation, call):
    script = f"import json; from tests.backup.observing import *; print(json.dumps({call}))"
    return json.loads(installation.run("shell", "-v0", "-c", script).stdout)


def answer(installation, *args):
    return json.loads(installation.run(*args, "--json").stdout)


@pytest.mark.long
def test_an_installation_is_the_same_after_each_move(tmp_path, postgres):
    if not has_tensorflow():
        pytest.skip("TensorFlow is not installed")
    source = Installation(tmp_path / "source", DATABASE_URL="").with_demo()
    prepared = inside(source, "prepare()")
    observe = f"observe({str(source.folder / 'data' / 'demo-uploads')!r}, {prepared['token']!r})"
    expected = inside(source, observe)
    assert all(expected["hits"])
    assert expected["audit"][0] and expected["verified"]
    assert "accepted" in {one["status"] for one in expected["classes"]}
    assert "model" in {one["source"] for one in expected["suggestions"]}

    source.run("backup", tmp_path / "sqlite")
    engines = ("sqlite", "sqlite", "postgresql", "postgresql", "sqlite")
    for number, (origin, engine) in enumerate(pairwise(engines)):
        url = new_database(postgres) if engine == "postgresql" else ""
        target = Installation(tmp_path / str(number), DATABASE_URL=url).migrated()
        restored = answer(target, "restore", tmp_path / origin)
        assert (restored["engine"], restored["upgraded"]) == (origin, False)
        if not (tmp_path / engine).exists():
            target.run("backup", tmp_path / engine)
        observed, next_steps = inside(target, f"[{observe}, go_on()]")
        assert observed == expected
        assert next_steps.pop("next_job") > prepared["last_job"]
        assert next_steps == {"expired": True, "intact": True, "engine": engine}


@pytest.mark.parametrize("engine", ["sqlite", pytest.param("postgresql", marks=pytest.mark.long)])
def test_a_backup_taken_during_uploads_and_erasures_restores_clean(tmp_path, postgres, engine):
    url = new_database(postgres) if engine == "postgresql" else ""
    live = Installation(tmp_path / "live", DATABASE_URL=url).migrated()
    script = "from tests.backup.observing import churn; churn()"
    with live.start("shell", "-v0", "-c", script, stdout=subprocess.PIPE) as churning:
        assert churning.stdout.readline() == b"under way\n"
        taken = answer(live, "backup", tmp_path / "backups")
        assert answer(live, "verify")["files"] > taken["files"] >= 5
        assert churning.poll() is None
    target = Installation(tmp_path / "target", DATABASE_URL="").migrated()
    target.run("restore", tmp_path / "backups")
    verdict = answer(target, "verify", "--older-than", 0)
    assert (verdict["clean"], verdict["files"]) == (True, taken["documents"])


@pytest.mark.long
def test_an_older_schema_is_loaded_as_it_was_and_then_migrated(tmp_path, postgres):
    old = Installation(tmp_path / "old", DATABASE_URL="")
    old.run("migrate", "documents", "0001")
    script = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from hashlib import sha256
from core.backup.schema import applied_migrations, models_at
from core.backup.snapshots import backup_before_upgrade
then, digest = models_at(applied_migrations()), sha256(b"old").hexdigest()
then.get_model("documents.Document").objects.create(sha256=digest, size=3, filename="antiga.pdf")
then.get_model("core.AuditEntry").objects.create(action="document_received")
default_storage.save(f"originals/{digest[:2]}/{digest}", ContentFile(b"old"))
print(backup_before_upgrade())
"""
    automatic = old.run("shell", "--no-imports", "-c", script).stdout.strip()
    schema = old.query("SELECT count(*) FROM django_migrations")
    old.run("backup", tmp_path / "backups")
    assert old.query("SELECT count(*) FROM django_migrations") == schema

    target = Installation(tmp_path / "target", DATABASE_URL=new_database(postgres))
    target.migrated()  # So it must first go back.
    assert answer(target, "restore", tmp_path / "backups")["upgraded"]
    (old.folder / "data" / "triagem.sqlite3").rename(tmp_path / "set-aside")
    assert "database alone" in old.run("restore", automatic).stderr
    for installation in (target, old):
        verdict = answer(installation, "verify")
        assert (verdict["files"], verdict["audit"]["entries"]) == (1, 1)
        assert "antiga" in installation.query("SELECT words FROM documents_searchentry")[0][0]


@pytest.mark.long
def test_a_damaged_backup_changes_nothing_and_a_whole_one_goes_into_a_bucket_and_out(tmp_path):
    source = Installation(tmp_path / "source", DATABASE_URL="").with_demo()
    taken = answer(source, "backup", tmp_path / "backups")
    copy = max((tmp_path / "backups").glob("files/*/*"))
    whole = copy.read_bytes()
    with s3_server(tmp_path) as bucket:
        target = Installation(tmp_path / "target", DATABASE_URL="", **bucket.variables)
        copy.write_bytes(whole[:-1])
        refused = target.run("restore", tmp_path / "backups", check=False)
        assert (refused.returncode, copy.name in refused.stderr) == (1, True)
        assert (target.query("SELECT name FROM sqlite_master"), bucket.names()) == ([], set())
        copy.write_bytes(whole)
        assert "TRIAGEM_SECRET_KEY differs" in target.migrated().run("restore", tmp_path / "backups").stderr
        assert answer(target, "verify", "--older-than", 0)["files"] == len(bucket.names()) == taken["files"]
        assert answer(target, "backup", tmp_path / "again")["copied"] == taken["files"]
        assert [key.read_text() for key in tmp_path.glob("again/snapshots/*/secret-key")] == [""]

        target.env["TRIAGEM_BACKUP_PASSPHRASE"] = "a long passphrase"
        target.run("backup", tmp_path / "encrypted")
        variables = {
            "DATABASE_URL": "",
            "TRIAGEM_DATA_DIR": str(tmp_path / "third" / "data"),
            "TRIAGEM_S3_PREFIX": "third",
        }
        third = Installation(tmp_path / "third", **(target.env | variables))
        third.migrated().run("restore", tmp_path / "encrypted")
        assert answer(third, "verify")["files"] == len(bucket.names()) / 2 == taken["files"]
