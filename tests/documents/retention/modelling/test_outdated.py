"""Models that learned from texts as an earlier release redacted them."""

import pytest
from django.urls import reverse

from classifier_site.upgrading import redo_outdated
from core.jobs import drain
from documents.retention.modelling import jobs
from documents.retention.modelling.scoring import is_near
from models_registry import versions
from models_registry.models import ModelState, ModelVersion, TrainingText
from models_registry.training_process import Problem, TrainingError


@pytest.fixture
def old(train, texts):
    version = train()
    TrainingText.objects.filter(pk=texts[0].pk).update(text="recibo de Wanderleia Souza")
    for model in (ModelVersion, TrainingText):
        model.objects.update(preprocessing=1)
    return version


@pytest.fixture
def page(client, admin):
    client.force_login(admin)
    return lambda: client.get(reverse("models")).text


def test_one_is_trained_after_the_texts_while_the_old_one_serves(old, train, page):
    redo_outdated()
    assert (jobs.under_way(), "which happens by itself" in page()) == (None, True)
    while not jobs.under_way():
        assert drain("train", 1)
    assert (jobs.under_way().automatic, versions.model_state().live) == (True, old)
    assert train() == versions.model_state().live
    assert "None of them is live" in page()

    versions.roll_back(versions.model_state().live, by=None)
    assert (jobs.replace_outdated_model(), "One of them is live" in page()) == (None, True)


def test_a_training_that_comes_first_learns_no_outdated_text(old, train):
    learned = []
    new = train(during=lambda: learned.extend(TrainingText.objects.values_list("text", flat=True)))
    assert ("Wanderleia" in str(learned), list(versions.outdated_versions())) == (False, [old])
    assert new.fingerprint != old.fingerprint


def test_a_few_more_errors_do_not_keep_the_old_one_live(old, train, rules):
    held_out = jobs.split_texts()[1].texts[0]
    TrainingText.objects.filter(text=held_out).update(text="raro", held_out=True, label=rules[2].pk)
    new = train(raro=[0, 1, 0])
    assert (new.verdict["outcome"], versions.model_state().live) == ("cleaner", new)
    assert new.verdict["accuracy"][0] < new.verdict["accuracy"][1]


def test_a_much_worse_one_does_not_replace_it(old, train):
    assert train(contrato=[1, 0, 0]).verdict["outcome"] == "worse"
    assert versions.model_state().live == old


@pytest.mark.parametrize(("too_short", "near"), [([14, 10], True), ([25, 10], False)])
def test_too_short_errors_count_on_their_own(too_short, near):
    assert (
        is_near({"outcome": "worse", "count": 1000, "accuracy": [0.9, 0.9], "too_short": too_short}) == near
    )


def test_it_is_tried_once(old, train):
    def die():
        raise TrainingError(Problem.KILLED)

    TrainingText.objects.update(preprocessing=99)
    assert jobs.replace_outdated_model() == train(during=die)
    assert jobs.replace_outdated_model() is None


@pytest.mark.parametrize("cause", ["no TensorFlow", "turned off"])
def test_where_none_can_be_trained_the_page_says_so_until_one_can(old, page, monkeypatch, cause):
    with monkeypatch.context() as patched:
        if cause == "turned off":
            ModelState.objects.update(retrain_after=0)
        else:
            patched.setattr("models_registry.training_process.has_tensorflow", lambda: False)
        redo_outdated()
        drain("train")
        assert (ModelVersion.objects.get(), "One of them is live" in page()) == (old, True)
    ModelState.objects.update(retrain_after=200)
    redo_outdated()
    assert jobs.under_way().automatic
