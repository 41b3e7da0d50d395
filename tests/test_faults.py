"""The short form of benchmarks/faults.py."""

import sys
from dataclasses import replace

import pytest

from benchmarks.fault_run.checking import check_files, check_rows
from benchmarks.fault_run.stack import prepared_stack
from benchmarks.faults import FAULTS, run, short_plan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the run finds processes through /proc")


def test_nothing_is_lost_and_a_loss_would_be_noticed():
    with prepared_stack() as stack:
        ledger, report = run(stack, short_plan())
        assert report["broken"] == {}, "".join(stack.log)[-5000:]
        assert (report["uploads"], report["decisions"]) == (72, 19)
        assert report["faults"].keys() == FAULTS.keys()
        assert {"503 database_unavailable", "503 storage_unavailable", "no answer"} <= ledger.answers.keys()
        assert report["restarts"]["site"] == 1
        assert report["restarts"]["workers"] >= 3  # One that starts while the database is away ends again.

        installation = stack.installation
        lost, doubled, *_ = ledger.decisions
        columns = "document_id, version, template_class_id, enrolled, before, standing, created_at"
        for harm in (
            f"DELETE FROM documents_decision WHERE document_id = '{lost}'",
            f"INSERT INTO documents_decision ({columns})"
            f" SELECT {columns} FROM documents_decision WHERE document_id = '{doubled}'",
            f"UPDATE documents_document SET status = 'queued' WHERE id = '{lost}'",
            f"UPDATE documents_searchentry SET coverage = 'waiting' WHERE document_id = '{doubled}'",
        ):
            installation.query(harm)
        claimed = replace(ledger, uploads={**ledger.uploads, "digest": "id"}, answers={"500": 1})
        broken = check_rows(installation, claimed)
        assert broken.keys() == {
            *("uploads lost", "audited uploads lost", "decisions lost", "decisions in excess"),
            *("confirmed classes lost", "without a result", "not indexed", "unclear answers"),
        }
        original = next(stack.files.glob("originals/*/" + "?" * 64))
        original.unlink()
        assert check_files(installation)[0] == {"verify": [f"missing {original.relative_to(stack.files)}"]}
