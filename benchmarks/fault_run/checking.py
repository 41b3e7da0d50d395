"""What must hold after the faults, whatever they were."""

import json
from collections import Counter

from benchmarks.fault_run.clients import Ledger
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
    " AND template_class_id IN (SELECT template_class_id FROM fields_field)"
    " AND NOT EXISTS (SELECT 1 FROM fields_value WHERE document_id = d.id AND flag <> 'unreadable')",
    "jobs left": "SELECT kind || ' ' || state || ' ' || error FROM core_job",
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
    found = {name: [row[0] for row in query(sql)] for name, sql in MUST_BE_EMPTY.items()}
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
    return {name: [str(one) for one in examples[:5]] for name, examples in found.items() if examples}


def check_files(installation: Installation) -> tuple[dict[str, list[str]], int]:
    """`triagem verify`, with no allowance for recent files. The parts that kills left are only counted."""
    verdict = json.loads(installation.run("verify", "--json", "--older-than", 0, check=False).stdout)
    faults = [f"{one['problem']} {one['name']}" for one in verdict["findings"]]
    real = [fault for fault in faults if not fault.startswith("stale_part")]
    broken = real + [problem["message"] for problem in verdict["audit"]["problems"]]
    return ({"verify": broken[:5]} if broken else {}), len(faults) - len(real)
