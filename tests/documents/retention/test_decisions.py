import pytest

from core.errors import ConflictError, RefusedError
from core.jobs import drain
from documents.retention.decisions import (
    Seen,
    approve_class_rule,
    confirm_records,
    confirm_retention,
    undo_retention,
    withdraw_class_rule,
)
from documents.retention.models import Edition, Record, Rule
from documents.retention.schedule.defaults import ensure_defaults
from documents.review import correct_class
from documents.samples import text_pdf
from models_registry.classes import ensure_class
from models_registry.models import TrainingText
from tests.factories import HOME, POLICY, teach, upload, upload_bytes

HOLIDAY = "Requerimento de férias com abono pecuniário e escala anual do setor"


@pytest.fixture(autouse=True)
def defaults(db):
    ensure_defaults()


def rule(code):
    return Rule.objects.get(code=code)


def record_of(document):
    drain("read")
    return Record.objects.get(document=document)


def written(*lines):
    return record_of(upload_bytes(text_pdf(lines)))


def test_on_the_first_day_a_policy_is_suggested_the_insurance_rule():
    record = record_of(upload())
    assert (record.source, record.suggested.destination, record.rule) == ("scope_notes", "elimination", None)
    assert "apolice" in record.evidence["words"]


def test_an_unreadable_file_is_suggested_the_longest_period():
    record = record_of(upload_bytes(b"no pdf"))
    assert (record.source, record.suggested.destination) == ("fallback", "elimination")


def test_a_decision_becomes_the_suggestion_for_similar_waiting_records(archivist):
    first, second = written(HOLIDAY, "Servidor: Zuleica Quaresma"), written(HOLIDAY, "segundo período")
    confirm_retention(first, rule("2 anos"), by=archivist, reason="É de pessoal.")
    second = record_of(second.document)
    assert (second.source, second.suggested.code, second.rule) == ("similar", "2 anos", None)
    assert "Zuleica" not in TrainingText.objects.get().text


def test_a_shorter_period_needs_a_reason_and_bulk_is_all_or_nothing(archivist):
    records = [written(HOLIDAY), written(HOLIDAY, "outro")]
    seen = [Seen(records[0].pk, 1, rule("1 ano").pk), Seen(records[1].pk, 1, rule("5 anos").pk)]
    with pytest.raises(RefusedError, match="Give a reason"):
        confirm_records(seen, rule("3 anos"), by=archivist, reason="  ")
    assert not Record.objects.exclude(rule=None).exists()
    confirm_records(seen, None, by=archivist)
    assert [record_of(record.document).rule.code for record in records] == ["1 ano", "5 anos"]


def test_shortening_a_confirmed_rule_needs_a_reason_and_undo_restores_it(archivist):
    record = written(HOLIDAY)
    first = confirm_retention(record, rule("7 anos"), by=archivist, reason="Não é seguro.")
    with pytest.raises(RefusedError):
        confirm_retention(record, rule("6 anos"), by=archivist)
    undo_retention(confirm_retention(record, rule("6 anos"), by=archivist, reason="Engano."), by=archivist)
    assert TrainingText.objects.get().label == record_of(record.document).rule_id == rule("7 anos").pk
    undo_retention(first, by=archivist)
    assert (record_of(record.document).rule, TrainingText.objects.count()) == (None, 0)
    with pytest.raises(ConflictError):
        undo_retention(first, by=archivist)


def test_a_stale_decision_and_a_retired_rule_are_refused(archivist):
    record = written(HOLIDAY)
    seen = [Seen(record.pk, record.version, None)]
    confirm_records(seen, rule("7 anos"), by=archivist)
    with pytest.raises(ConflictError):
        confirm_records(seen, rule("7 anos"), by=archivist)
    Edition.objects.update(retired=True)
    with pytest.raises(RefusedError, match="retired"):
        confirm_retention(record_of(record.document), rule("7 anos"), by=archivist)


def test_a_class_rule_covers_the_classes_below_until_it_is_withdrawn(archivist, staff):
    (earlier,) = teach(POLICY)
    approval = approve_class_rule(ensure_class("aurora"), rule("6 anos"), by=archivist)
    later, unsure = upload(POLICY, 1), upload("aurora/proposta-auto/v1")
    assert [record_of(document).rule for document in (earlier, later, unsure)] == [rule("6 anos")] * 2 + [
        None
    ]
    assert not TrainingText.objects.exists()

    correct_class(later, HOME, by=staff)
    assert record_of(later).rule == rule("6 anos")
    withdraw_class_rule(approval, by=archivist)
    assert (record_of(earlier).rule, record_of(earlier).source) == (None, "scope_notes")


def test_a_persons_decision_outlasts_a_class_rule(archivist):
    (document,) = teach(POLICY)
    confirm_retention(record_of(document), rule("7 anos"), by=archivist, reason="Há litígio.")
    approve_class_rule(ensure_class(POLICY), rule("6 anos"), by=archivist)
    assert record_of(document).rule.code == "7 anos"
