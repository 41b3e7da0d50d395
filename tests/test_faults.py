"""The short form of benchmarks/faults.py."""

import sys
from dataclasses import replace

import psycopg
import pytest

from benchmarks.fault_run.checking import check_deadlocks, check_files, check_rows, check_survivors
from benchmarks.fault_run.contention import FEW_ROUNDS, contend, starved
from benchmarks.fault_run.stack import prepared_stack
from benchmarks.faults import FAULTS, run, short_plan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the run finds processes through /proc")


@pytest.mark.long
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
        assert broken.keys() - {"examples at odds with their document"} == {
            *("uploads lost", "audited uploads lost", "decisions lost", "decisions in excess"),
            *("confirmed classes lost", "without a result", "not indexed", "unclear answers"),
            "at odds with their decision",
        }
        original = next(stack.files.glob("originals/*/" + "?" * 64))
        original.unlink()
        assert check_files(installation)[0] == {"verify": [f"missing {original.relative_to(stack.files)}"]}


@pytest.mark.long
def test_people_on_one_template_meet_no_error_and_a_muddle_would_be_noticed():
    with prepared_stack(may_mount=False) as stack:
        ledger, report = contend(stack, FEW_ROUNDS)
        assert report["broken"] == {}, "".join(stack.log)[-5000:]

        for harm in (
            "UPDATE documents_document SET template_class_id = (SELECT max(id)"
            " FROM models_registry_templateclass WHERE merged_into_id IS NOT NULL)",
            "DELETE FROM core_auditentry WHERE action = 'document_erased'",
        ):
            stack.installation.query(harm)
        assert check_survivors(stack.installation, ledger).keys() == {
            *("in a template that is gone", "at odds with their decision"),
            *("examples at odds with their document", "uploads lost"),
        }
        # In two pieces, because the log quotes the statement too.
        strike = "DO $$ BEGIN RAISE deadlock_detected USING MESSAGE = 'deadlock ' || 'detected'; END $$"
        with pytest.raises(psycopg.errors.DeadlockDetected):
            stack.installation.query(strike)
        assert check_deadlocks(stack) == {"deadlocks": ["1 in PostgreSQL's log"]}


def test_a_priority_starves_when_none_of_its_jobs_has_begun():
    earlier = {("read", -1, 1), ("read", -1, 2), ("read", -2, 3)}
    assert starved(earlier, {("read", -1, 2), ("read", -2, 3), ("read", -3, 4)}) == ["read -2"]
