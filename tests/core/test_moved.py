"""Programs written against an earlier release still find what has moved."""

import re
import subprocess
import sys
from importlib import import_module

import pytest

from core.moved import MOVED
from tests.support import ROOT

RELEASED = {
    "classifier_site.address": "parse_address",
    "classifier_site.memory": "share_one_heap",
    "classifier_site.secret": "kept_secret",
    "classifier_site.storage_choice": "chosen_storage",
    "classifier_site.variables": "time_zone",
    "core.operations.patience": "within",
    "documents.base.caution": "set_caution",
    "documents.base.examples": "remove_example",
    "documents.base.forms": "CautionForm",
    "documents.base.rebuild": "start_rebuild",
    "documents.base.reliability": "wilson_interval",
    "documents.base.suspects": "find_suspects",
    "documents.base.views.caution": "measure",
    "documents.base.views.common": "start_report",
    "documents.base.views.examples": "remove",
    "documents.base.views.mislabels": "start",
    "documents.base.views.rebuilds": "rebuilds",
    "documents.choices": "typed_choices",
    "documents.confusion": "pairs_in_cell",
    "documents.deletion.bin": "restore_documents",
    "documents.downloads": "original_response",
    "documents.evidence": "explain_suggestion",
    "documents.fields.extraction.narrowing": "narrow",
    "documents.fields.extraction.taxpayers": "read_taxpayer",
    "documents.fields.upkeep": "remove_rule",
    "documents.fields.views": "teach",
    "documents.files": "unlocked_name",
    "documents.folders": "teach_later",
    "documents.highlights": "redacted_words",
    "documents.integrity": "needed_files",
    "documents.positions": "pages_words",
    "documents.queue": "waiting_documents",
    "documents.reports.runs": "retry_run",
    "documents.retention.custody.following": "use_fields",
    "documents.retention.disposal.epitaphs": "epitaph",
    "documents.retention.records_api": "list_records",
    "documents.samples.catalogue": "make_sample",
    "documents.search.engines": "purge_deleted",
    "documents.search.index": "unindexed_documents",
    "documents.search.indexing": "index_readings",
    "documents.search.words": "without_number_marks",
    "documents.taxonomy.history": "reassign",
    "documents.taxonomy.upkeep": "subtree",
    "documents.views.common": "way_back",
    "documents.views.listing": "finished_rows",
    "documents.views.upload": "upload",
}


@pytest.mark.parametrize(("path", "name"), RELEASED.items())
def test_a_released_name_is_the_very_thing_at_its_new_place(path, name):
    thing = getattr(import_module(path), name)
    assert thing.__module__ != path
    assert thing is getattr(import_module(thing.__module__), name)


def test_every_path_in_the_table_is_tried():
    untried = {old for old in MOVED if not any(f"{path}.".startswith(f"{old}.") for path in RELEASED)}
    assert untried == {"documents.retention.views.urls"}  # It had no function, only its routes.
    assert "records" in {getattr(url, "name", "") for url in import_module(*untried).urlpatterns}


def test_every_form_of_import_works():
    import documents.base.views.caution
    from documents.views.common import MOST_SKIPS, last_decision, showing_refusal

    from documents import queue
    from documents.reviewing import queue as new_queue

    assert queue is new_queue
    assert documents.base.views.caution.__name__ == "documents.curation.views.caution"
    assert (showing_refusal.__module__, last_decision.__module__) == (
        "core.web",
        "documents.reviewing.session",
    )
    assert MOST_SKIPS == 200


@pytest.mark.parametrize("path", ["documents.search.words", "classifier_site.address"])
def test_an_old_path_can_be_a_programs_first_import(path):
    subprocess.run([sys.executable, "-c", f"from {path} import {RELEASED[path]}"], check=True)


def test_a_path_that_never_existed_is_not_found():
    with pytest.raises(ModuleNotFoundError, match=r"documents\.base\.nothing"):
        import_module("documents.base.nothing")


def test_the_project_itself_uses_no_old_path():
    """import-linter would not see such an import."""
    old = re.compile(rf"^\s*(from|import) ({'|'.join(map(re.escape, MOVED))})\b", re.MULTILINE)
    files = [file for top in ("classifier_site", "core", "documents") for file in (ROOT / top).rglob("*.py")]
    assert [file.name for file in files if old.search(file.read_text())] == ["0006_full_text.py"]
