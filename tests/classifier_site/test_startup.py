"""What the `triagem` command loads, which is what its start costs."""

import json
import re

import pytest
from django.core.management import get_commands

from classifier_site.cli import OVERVIEW
from core.schema import _known, _on_disk, is_current
from tests.support import Installation


def imported(done):
    return set(re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.MULTILINE))


def test_help_names_each_of_triagems_commands():
    ours = ("classifier_site", "core", "documents")
    commands = {name for name, app in get_commands().items() if app.startswith(ours)}
    assert set(re.findall(r"^  (\w+)  ", OVERVIEW, re.MULTILINE)) == commands


def test_help_loads_no_django_and_makes_no_data_folder(tmp_path):
    done = Installation(tmp_path, DATABASE_URL="", PYTHONPROFILEIMPORTTIME="1").run("--help")
    assert done.stdout == OVERVIEW
    assert "classifier_site.cli" in imported(done) and "django" not in imported(done)
    assert not (tmp_path / "data").exists()


def test_classifying_loads_no_queue_api_workbook_or_migration(tmp_path):
    installation = Installation(tmp_path, PYTHONPROFILEIMPORTTIME="1").with_demo()
    [(sha256,)] = installation.query(
        "SELECT MIN(sha256) FROM documents_document WHERE status = 'accepted' AND kind = 'pdf'"
    )
    file = next((tmp_path / "data" / "files").rglob(f"{sha256}*"))
    light = installation.run("classify", "--json", file)
    whole = installation.run("classify", "--json", file, "--settings=classifier_site.settings")

    assert json.loads(light.stdout)["status"] == "accepted" and light.stdout == whole.stdout
    assert "Warning" not in light.stderr
    heavy = {"redis", "rq", "pydantic", "documents.fields.values"}
    assert heavy <= imported(whole)
    assert not imported(light) & {*heavy, "openpyxl", "scipy", "django.db.migrations.executor"}


@pytest.mark.django_db
def test_migrations_are_recognised_by_their_files_names():
    assert _on_disk() == _known()
    assert is_current()
