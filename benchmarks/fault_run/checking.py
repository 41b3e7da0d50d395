"""What must hold at the end of a run, whatever happened in it."""

import json
from collections import Counter
from typing import Any

from benchmarks.fault_run.clients import Ledger
from benchmarks.fault_run.stack import Stack
from tests.support import Installation

EXPECTED_ANSWERS = {
    "200",
    "202",
    "409 stale_version",
    "503 database_unavailable",
    "503 storage_unavailable",
    "no answer",
}
MUST_BE_EMPTY = {
    "without a result": "SELECT id FROM documents_document d WHERE status IN ('queued', 'unreadable')"
    " OR NOT EXISTS (SELECT 1 FROM documents_prediction WHERE document_id = d.id)",
    "read twice": "SELECT document_id FROM documents_prediction WHERE read_ms IS NOT NULL"
    " GROUP BY 1 HAVING count(*) > 1",
    "not indexed": "SELECT id FROM documents_document d WHERE NOT EXISTS"
    " (SELECT 1 FROM documents_searchentry WHERE document_id = d.id AND coverage = 'complete')",
    "without their field": "SELECT id FROM documents_document d WHERE status IN ('accepted', 'confirmed')"
    " AND binned_at IS NULL AND template_class_id IN (SELECT template_class_id FROM fields_field)"
    " AND NOT EXISTS (SELECT 1 FROM fields_value WHERE document_id = d.id AND flag <> 'unreadable')",
    "jobs left": "SELECT kind || ' ' || state || ' ' || error FROM core_job",
    "in a template that is gone": "SELECT d.id FROM documents_document d"
    " JOIN models_registry_templateclass c ON c.id = template_class_id WHERE merged_into_id IS NOT NULL",
    "at odds with their decision": "SELECT id FROM documents_document d WHERE ARRAY"
    " (SELECT template_class_id FROM documents_decision WHERE document_id = d.id AND standing)"
    " <> ARRAY (SELECT d.template_class_id WHERE status = 'confirmed')",
    "examples at odds with their document": "SELECT document_id FROM models_registry_example e"
    " WHERE NOT EXISTS (SELECT 1 FROM documents_document WHERE id = e.document_id AND status = 'confirmed'"
    " AND template_class_id = e.template_class_id AND binned_at IS NULL)",
    "without a record": "SELECT id FROM documents_document EXCEPT SELECT document_id FROM retention_record",
}


def check_rows(installation: Installation, ledger: Ledger) -> dict[str, list[str]]:
    """Examples of each broken promise."""
    query = installation.query
    uploads = query("SELECT sha256, id::text FROM documents_document")
    decisions = query(
        "SELECT document_id::text, path FROM documents_decision"
        " JOIN models_registry_templateclass c ON c.id = template_class_id"
    )
    standing = query(
        "SELECT d.id::text, path FROM documents_document d"
        " JOIN models_registry_templateclass c ON c.id = template_class_id WHERE status = 'confirmed'"
    )
    audited = "SELECT subject FROM core_auditentry WHERE action IN ({})"
    received = [row[0] for row in query(audited.format("'document_received'"))]
    decided = [row[0] for row in query(audited.format("'class_confirmed', 'class_corrected'"))]
    found = _faulty_rows(installation)
    for name, acknowledged, stored in (
        ("uploads", ledger.uploads.items(), uploads),
        ("decisions", ledger.decisions.items(), decisions),
        ("confirmed classes", ledger.decisions.items(), standing),
        ("audited uploads", ledger.uploads.values(), received),
        ("audited decisions", ledger.decisions.keys(), decided),
    ):
        found[f"{name} lost"] = list(Counter(acknowledged) - Counter(stored))
        found[f"{name} in excess"] = list(Counter(stored) - Counter(acknowledged))
    found["unclear answers"] = sorted(ledger.answers.keys() - EXPECTED_ANSWERS)
    found["clients gave up"] = ledger.surprises
    return _first_few(found)


def check_survivors(installation: Installation, ledger: Ledger) -> dict[str, list[str]]:
    """Examples of each broken promise, after people have also changed and erased documents."""
    accounted = Counter(
        id
        for (id,) in installation.query(
            "SELECT id::text FROM documents_document"
            " UNION ALL SELECT subject FROM core_auditentry WHERE action = 'document_erased'"
        )
    )
    acknowledged = Counter(ledger.uploads.values())
    found = _faulty_rows(installation)
    found["uploads lost"] = list(acknowledged - accounted)
    found["uploads in excess"] = list(accounted - acknowledged)
    found["clients gave up"] = ledger.surprises
    return _first_few(found)


def _faulty_rows(installation: Installation) -> dict[str, list[Any]]:
    return {name: [row[0] for row in installation.query(sql)] for name, sql in MUST_BE_EMPTY.items()}


def _first_few(found: dict[str, list[Any]]) -> dict[str, list[str]]:
    return {name: [str(one) for one in examples[:5]] for name, examples in found.items() if examples}


def check_files(installation: Installation) -> tuple[dict[str, list[str]], int]:
    """`triagem verify`, with no allowance for recent files. The parts that kills left are only counted."""
    verdict = json.loads(installation.run("verify", "--json", "--older-than", 0, check=False).stdout)
    faults = [f"{one['problem']} {one['name']}" for one in verdict["findings"]]
    real = [fault for fault in faults if not fault.startswith("stale_part")]
    broken = real + [problem["message"] for problem in verdict["audit"]["problems"]]
    return ({"verify": broken[:5]} if broken else {}), len(faults) - len(real)


def check_deadlocks(stack: Stack) -> dict[str, list[str]]:
    return {"deadlocks": [f"{count} in PostgreSQL's log"]} if (count := stack.deadlocks()) else {}
