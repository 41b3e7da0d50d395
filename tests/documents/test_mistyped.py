import pytest

from core.errors import ConflictError
from documents.fields.models import Field
from documents.groups.decisions import confirm_group, undo_group
from documents.review import correct_class, undo_decision
from models_registry.classes import ensure_class
from models_registry.models import BaseState, TemplateClass
from tests.documents.conflicts.invoices import arrive, shown

pytestmark = pytest.mark.django_db


def paths():
    return list(TemplateClass.objects.values_list("path", flat=True))


def test_undo_removes_the_levels_that_the_decision_created_and_frees_their_names(staff, client):
    ensure_class("Farol")
    document = arrive(1)
    decision = correct_class(document, "Farol / FATURA / v1", by=staff)
    follower = arrive(2)
    BaseState.objects.update(spot_check_share=1)
    checked = arrive(3)
    undo_decision(decision, by=staff)
    assert paths() == ["farol"]
    assert shown(follower) == shown(checked) == ("unknown", None)
    client.force_login(staff)
    assert "Farol / FATURA / v1" in client.get(f"/documents/{document.pk}/").text
    again = correct_class(document, "Farol / Fatura / v1", by=staff).template_class
    assert (again.path, again.full_name) == ("farol/fatura/v1", "Farol / Fatura / v1")


def test_a_template_stays_until_the_last_decision_that_uses_it_is_undone(staff):
    first = correct_class(arrive(1), "farl/a", by=staff)
    second = correct_class(arrive(2), "farl/a", by=staff)
    third = correct_class(arrive(3), "farl/b", by=staff)
    undo_decision(first, by=staff)
    assert paths() == ["farl", "farl/a", "farl/b"]
    undo_decision(second, by=staff)
    assert paths() == ["farl", "farl/b"]
    undo_decision(third, by=staff)
    assert paths() == []


def test_a_template_with_a_field_stays(staff):
    decision = correct_class(arrive(1), "farl", by=staff)
    Field.objects.create(template_class=decision.template_class, name="total", type="money")
    undo_decision(decision, by=staff)
    assert paths() == ["farl"]


def test_undoing_a_group_removes_its_template(staff):
    members = [arrive(1), arrive(2)]
    versions = {member.pk: member.version for member in members}
    undo_group(
        confirm_group(members[0].group, "farl/a", shown=versions, kept=versions, by=staff).lead, by=staff
    )
    assert paths() == []


def test_no_document_returns_to_a_removed_template_or_is_put_in_it(staff):
    decision = correct_class(arrive(1), "farl", by=staff)
    BaseState.objects.update(spot_check_share=1)
    checked = arrive(2)
    correction = correct_class(checked, "farol", by=staff)
    undo_decision(decision, by=staff)
    undo_decision(correction, by=staff)
    assert shown(checked) == ("unknown", None)
    with pytest.raises(ConflictError):
        correct_class(checked, decision.template_class, by=staff)
