"""A data folder and a backup that release 409fd72 really wrote open whole. See first_release/__main__.py."""

import json
import tarfile
from pathlib import Path

import pytest

from models_registry.training_process import has_tensorflow
from tests.deployment.first_release.asking import FILE_NAME, MISSED, PASSWORD
from tests.deployment.visitor import Visitor
from tests.servers import postgres_server
from tests.support import Installation, eventually

# An upgrade adds to the first two, and moves ZIPs and imports out of the last.
RECOUNTED = {"auth_permission", "django_content_type", "core_job", "models_registry_evaluation"}
REDACTED = ("models_registry_example", "models_registry_trainingtext")


@pytest.fixture
def written(tmp_path):
    with tarfile.open(Path(__file__).with_name("first_release") / "written.tar.xz") as archive:
        archive.extractall(tmp_path / "written", filter="data")
    return tmp_path / "written"


def expected(written):
    return json.loads((written / "expected.json").read_text())


def answers(triagem, written):
    then = expected(written)
    arguments = (str(written), then["token"], list(then["answers"]["documents"]))
    script = f"from tests.deployment.first_release.asking import *; print(json.dumps(answers(*{arguments})))"
    return json.loads(triagem.run("shell", "-v0", "--no-imports", "-c", script).stdout)


def kept(triagem, *tables):
    return str([triagem.query(f"SELECT * FROM {table}") for table in tables])


def assert_whole(triagem, written):
    """Before any worker has run, every row is there, and every answer is the one that was given then."""
    then = expected(written)
    rows = {table: count for table, count in then["rows"].items() if table not in RECOUNTED}
    assert {table: triagem.query(f"SELECT count(*) FROM {table}")[0][0] for table in rows} == rows
    assert answers(triagem, written) == then["answers"]
    triagem.run("audit", "verify", "--head", then["head"])
    assert json.loads(triagem.run("verify", "--json", "--older-than", 0).stdout)["clean"]


def assert_a_worker_carries_on(triagem, written):
    """It does the jobs that were queued then, and redoes what the earlier redaction made."""
    assert all(MISSED in kept(triagem, table) for table in REDACTED)
    with triagem.start("worker"):
        eventually(lambda: triagem.query("SELECT 1 FROM models_registry_scheme WHERE preprocessing > 1"), 300)
        eventually(lambda: not triagem.query("SELECT 1 FROM core_job WHERE state != 'failed'"), 300)
    assert triagem.query("SELECT kind FROM core_job") == []

    queued = f"SELECT status FROM documents_document WHERE filename IN ('na-fila.pdf', '{FILE_NAME}.pdf')"
    assert triagem.query(queued) == [("accepted",)] * 2
    assert triagem.query("SELECT DISTINCT state FROM documents_run") == [("done",)]
    assert "ata da reunião" in kept(triagem, "models_registry_trainingtext")
    assert MISSED not in kept(triagem, *REDACTED) + str(
        triagem.query("SELECT summary FROM documents_extraction")
    )
    assert FILE_NAME not in kept(triagem, "models_registry_evaluation")
    today, then = answers(triagem, written), expected(written)["answers"]
    assert [today[key] for key in ("documents", "found")] == [then[key] for key in ("documents", "found")]
    assert today["classes"] == then["classes"]
    triagem.run("audit", "verify", "--head", expected(written)["head"])


def test_its_data_folder_is_backed_up_upgraded_and_served(written):
    triagem = Installation(written, DATABASE_URL="")
    assert "Its backup is in" in triagem.run("migrate").stderr
    assert_whole(triagem, written)
    with triagem.serve("--workers", 0) as site:
        ana = Visitor(site.url)
        assert (site.setup_url, ana.sign_in("ana", PASSWORD), ana.ask("/").status) == (None, 302, 200)


@pytest.mark.long
def test_its_backup_is_restored_and_a_worker_carries_on(written, tmp_path):
    triagem = Installation(tmp_path / "today", DATABASE_URL="")
    assert json.loads(triagem.run("restore", written / "backups", "--json").stdout)["upgraded"]
    assert_whole(triagem, written)
    triagem.query("UPDATE models_registry_modelstate SET retrain_after = 0")  # The next test trains.
    assert_a_worker_carries_on(triagem, written)


@pytest.mark.long
@pytest.mark.skipif(not has_tensorflow(), reason="needs the lstm extra")
def test_its_backup_is_restored_on_postgresql_and_its_model_is_trained_again(written, tmp_path):
    with postgres_server() as server:
        triagem = Installation(tmp_path / "today", DATABASE_URL=server.url)
        triagem.run("restore", written / "backups")
        assert_whole(triagem, written)
        assert_a_worker_carries_on(triagem, written)
        versions = triagem.query(
            "SELECT preprocessing > 1, state FROM models_registry_modelversion ORDER BY id"
        )
    assert versions[-1] == (True, "done")
