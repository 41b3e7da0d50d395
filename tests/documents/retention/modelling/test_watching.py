"""What the administrators' page says of agreement, of the loop and of rules that the model lacks."""

import uuid

import pytest
from django.urls import reverse

from core.jobs import drain
from documents.retention.modelling import jobs
from documents.retention.modelling.loop import LOOP
from documents.retention.models import Record, RetentionDecision, Rule
from documents.retention.suggesting import suggest_for_texts
from models_registry.models import ModelState, ModelVersion, TrainingText
from tests.factories import bare_document

NEW_RULE = "alvará de funcionamento emitido pela prefeitura"


@pytest.fixture
def page(client, admin):
    client.force_login(admin)
    return lambda: client.get(reverse("models")).text


def decided(count, rule, suggested):
    record = Record.objects.create(document=bare_document("ata.txt"))
    for _ in range(count):
        values = {
            "rule": rule,
            "suggested": suggested,
            "source": "model",
            "batch": uuid.uuid4(),
            "before": {},
        }
        RetentionDecision.objects.create(record=record, **values)
        TrainingText.objects.create(key=uuid.uuid4().hex, text=f"{rule.code} novo", label=rule.pk)


def test_a_fall_in_agreement_is_shown_and_starts_one_training(train, rules, page):
    train()
    decided(70, rules[0], rules[0])
    decided(2, rules[1], rules[0])
    assert jobs.train_if_due() is None
    assert "has fallen" not in page()

    decided(13, rules[1], rules[0])
    assert jobs.train_if_due().after_a_fall
    assert "has fallen: 50% in the last 30 decisions, where 100% was expected" in page()
    assert f"Version {train().pk} was started for that reason" in page()
    decided(15, rules[1], rules[0])
    assert jobs.train_if_due() is None


def test_with_automatic_training_off_a_fall_is_only_shown(train, rules, page):
    train()
    ModelState.objects.update(retrain_after=0)
    decided(30, rules[1], rules[0])
    assert jobs.train_if_due() is None
    assert "Automatic training is off" in page()


def test_a_rule_that_the_model_lacks_is_listed_and_suggested_from_its_texts(train, rules, client, page):
    live = train()
    new = Rule.objects.create(edition=rules[0].edition, code="9", subject="9", destination="permanent")
    assert suggest_for_texts([NEW_RULE])[0].unfamiliar
    TrainingText.objects.create(key="new", text=f"recibo {NEW_RULE}", label=new.pk)
    shown = client.get(reverse("models")).context["unlearned"]
    assert (shown.in_use.rows, set(rules) & set(shown.unused)) == ([["9", 1]], set())
    assert "Rules that the model has never seen" in page()

    fresh, old = suggest_for_texts([f"recibo {NEW_RULE}", "recibo bal"])
    assert (fresh.rule, fresh.source, fresh.model_id) == (new, "similar", None)
    assert (old.rule, old.source, old.model_id, old.words) == (rules[0], "model", live.pk, ["recibo"])


def test_the_loop_is_replayed_on_the_installations_texts(texts, client, page, monkeypatch):
    monkeypatch.setattr("models_registry.training_process.has_tensorflow", lambda: False)
    client.post(reverse("model-replay"))
    drain("train")
    result = LOOP.runs().get().result
    assert (result["all"]["texts"], result["newest"]["texts"], result["trained"]) == (375, 113, False)
    assert 350 < result["all"]["right"] < 373  # The first text of each rule cannot be right.
    assert "The newest 30%" in page()
    assert not ModelVersion.objects.exists()


@pytest.mark.parametrize(("count", "said"), [(0, "no history to replay"), (1, "All texts")])
def test_the_loop_on_next_to_no_history(rules, client, page, count, said):
    decided(count, rules[0], rules[0])
    client.post(reverse("model-replay"))
    drain("train")
    assert said in page()
