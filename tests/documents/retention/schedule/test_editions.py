import pytest

from core.errors import RefusedError
from core.tables import read_sheets
from documents.retention.models import ClassRule, Record
from documents.retention.schedule.editing import change_rule
from documents.retention.schedule.editions import (
    equivalence_lines,
    move_records,
    set_equivalence,
    set_retired,
)
from documents.retention.schedule.proposals import propose_from_table
from models_registry.models import TemplateClass, TrainingText
from tests.factories import teach


@pytest.fixture
def old(edition):
    rule = edition.rules.get(code="110")
    TrainingText.objects.create(key="a", label=rule.pk, text="multa")
    return rule


@pytest.fixture
def new(load):
    return load("110;Cantina;30 anos;;E\n500;Multas de trânsito;3 anos;;E\n", "Second")[0]


def test_wording_proposes_and_an_equal_code_does_not(old, new):
    [line] = equivalence_lines(old.edition, new)
    assert (line.new.code, line.shorter, line.reviewed_by, line.others) == ("500", True, None, [])


def test_a_split_code_gets_the_longest_rule_and_still_needs_review(old, new):
    sheets = read_sheets(b"new code,old code\n500,110\n110,110a\n", "pairs.csv")
    assert propose_from_table(sheets, old.edition, new, None) == (1, {"110": ["110", "500"]})
    assert equivalence_lines(old.edition, new)[0].new.subject == "Cantina"
    with pytest.raises(RefusedError, match="Review"):
        move_records(old.edition, new, None)


def test_changing_a_rule_withdraws_its_review(old, new, archivist):
    set_equivalence(old, new.rules.get(code="500"), archivist)
    change_rule(new.rules.get(code="500"), {"current_months": 1}, archivist)
    with pytest.raises(RefusedError, match="Review"):
        move_records(old.edition, new, archivist)


def test_an_edition_is_retired_only_after_its_uses_move(old, new, archivist):
    [document] = teach()
    Record.objects.update_or_create(document=document, defaults={"rule": old})
    ClassRule.objects.create(template_class=TemplateClass.objects.first(), rule=old)
    with pytest.raises(RefusedError, match="in use"):
        set_retired(old.edition, True, archivist)
    target = new.rules.get(code="500")
    set_equivalence(old, target, archivist)
    assert move_records(old.edition, new, archivist) == {"records": 1, "classes": 1, "texts": 1}
    assert {
        Record.objects.get().rule_id,
        ClassRule.objects.get().rule_id,
        TrainingText.objects.get().label,
    } == {target.pk}
    set_retired(old.edition, True, archivist)
    old.edition.refresh_from_db()
    assert old.edition.retired


def test_leaving_a_rule_to_complete_for_elimination_is_warned_of(old, new):
    change_rule(old, {"intermediate_months": None}, None)
    assert not equivalence_lines(old.edition, new)[0].shorter
    change_rule(old, {"to_complete": True}, None)
    assert equivalence_lines(old.edition, new)[0].shorter
