import re

import pytest

from core.redacted import RedactedLine, Summary
from tests.factories import summary_of
from tests.support import ROOT


def test_a_summary_refuses_plain_text():
    with pytest.raises(TypeError):
        Summary((RedactedLine("Joana Prado", 1, 0, 0, "", 0),))


def test_a_summary_survives_storage():
    summary = summary_of("Apólice 12\nSegurado: Joana Prado")
    assert Summary.from_json(summary.to_json()) == summary


def test_only_privacy_makes_redacted_text():
    sources = [
        p
        for name in ("classifier_site", "core", "documents", "models_registry")
        for p in (ROOT / name).rglob("*.py")
    ]
    makers = {path.relative_to(ROOT) for path in sources if re.search(r"\bRedactedText\(", path.read_text())}
    assert {str(path) if path.parts[0] == "core" else str(path.parent) for path in makers} == {
        "core/redacted.py",
        "documents/privacy",
    }
