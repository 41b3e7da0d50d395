import pytest
from django.urls import reverse

from core.errors import RefusedError
from documents.retention.schedule.defaults import ensure_defaults
from documents.retention.schedule.editing import change_rule, delete_rule
from documents.retention.schedule.rules import search_rules
from models_registry.models import TrainingText


def test_only_the_insurance_default_is_complete(db):
    ensure_defaults()
    rules = ensure_defaults().rules
    assert rules.count() == 9
    assert list(rules.filter(to_complete=False).values_list("code", "current_months")) == [("SUSEP 605", 60)]


def test_search_ignores_accents_and_headings(edition):
    assert [rule.code for rule in search_rules("TRANSITO frota")] == ["110"]
    assert [rule.code for rule in search_rules("frota")] == ["110", "120"]


def test_renaming_a_heading_renews_the_paths_below(edition):
    change_rule(edition.rules.get(code="100"), {"subject": "Carros"}, None)
    assert edition.rules.get(code="120").full_path == "Carros > Licenças"


def test_a_rule_without_a_destination_stays_to_complete(edition):
    assert change_rule(
        edition.rules.get(code="110"), {"destination": "", "to_complete": False}, None
    ).to_complete


def test_a_rule_cannot_stand_under_its_child(edition):
    with pytest.raises(RefusedError, match="under itself"):
        change_rule(edition.rules.get(code="100"), {"parent_id": edition.rules.get(code="110").pk}, None)


def test_a_rule_in_use_is_neither_deleted_nor_made_a_heading(edition):
    rule = edition.rules.get(code="110")
    TrainingText.objects.create(key="a", label=rule.pk, text="multa")
    with pytest.raises(RefusedError, match="training texts: 1"):
        delete_rule(rule, None)
    with pytest.raises(RefusedError, match="heading"):
        change_rule(rule, {"heading": True}, None)


def test_the_page_saves_words_once_and_refuses_a_stale_form(client, archivist, edition):
    client.force_login(archivist)
    rule = edition.rules.get(code="120")
    url = reverse("rule", args=[rule.pk])
    form = {"code": "120", "parent": "100", "subject": "Licenças", "destination": "permanent", "seen": 0}
    assert (
        "<del>1 year</del> → <ins>6 years"
        in client.post(url, form | {"current": "seis anos"}, follow=True).text
    )
    assert "just changed" in client.post(url, form | {"current": "1 ano"}).text
    assert [(c.by, c.changes) for c in rule.changes.all()] == [(archivist, {"current_months": [12, 72]})]


def test_staff_cannot_delete_a_rule(client, staff, edition):
    client.force_login(staff)
    assert client.post(reverse("rule-delete", args=[edition.rules.last().pk])).status_code == 403
