from documents.retention.decisions import confirm_retention
from documents.retention.modelling.errors import agreement, period_matrix
from documents.retention.modelling.labels import order_of
from documents.retention.models import Rule
from documents.retention.schedule.defaults import ensure_defaults
from tests.factories import upload


def test_the_matrix_runs_from_short_to_long_and_marks_too_short_cells(db):
    ensure_defaults()
    valid, five, one = (Rule.objects.get(code=code).pk for code in ("Enquanto vigora", "5 anos", "1 ano"))
    figures = {
        "rules": [{"rule": pk, "support": 1} for pk in (valid, five, one)],
        "confusion": [[five, one, 2, True], [one, five, 3, False], [valid, valid, 4, False]],
        "too_short": 2,
    }
    matrix = period_matrix(figures)
    assert [(rule.code, short) for rule, _, short in matrix.rows] == [
        ("1 ano", 0),
        ("5 anos", 2),
        ("Enquanto vigora", 0),
    ]
    assert [(cell.count, cell.too_short) for cell in matrix.rows[1][1]] == [(2, True), (0, False), (0, False)]


def test_agreement_counts_decisions_by_the_suggestions_source(archivist):
    ensure_defaults()
    agreed, changed = (upload(seed=seed).record for seed in (1, 2))
    confirm_retention(agreed, agreed.suggested, by=archivist)
    confirm_retention(changed, Rule.objects.get(code="7 anos"), by=archivist, reason="Outro prazo.")
    assert [row[1:] for row in agreement().rows] == [[2, 1, 0.5]]


def test_two_rules_with_no_period_cannot_be_compared():
    shorter, unknown = order_of([Rule(pk=1), Rule(pk=2)])
    assert (shorter.any(), unknown.tolist()) == (False, [[False, True], [True, False]])
