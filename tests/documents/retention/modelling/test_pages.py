import re

import pytest
from django.urls import reverse

from core.jobs import drain
from core.models import AuditEntry, Job
from documents.retention.schedule.editing import change_rule
from models_registry.models import ModelVersion
from models_registry.training_process import Problem, TrainingError
from models_registry.versions import model_state


@pytest.fixture
def post(client, admin):
    client.force_login(admin)
    return lambda name, *args, **data: client.post(reverse(name, args=args), data, follow=True)


@pytest.fixture
def get(client, admin):
    client.force_login(admin)
    return lambda name, *args, **query: client.get(reverse(name, args=args), query)


@pytest.mark.parametrize(
    ("machine", "newest_python", "advice"),
    [
        (True, (9, 9), "[lstm]"),
        (True, (3, 10), "again with Python 3.10"),
        (False, (3, 10), "not made for this kind of computer"),
    ],
)
def test_without_tensorflow_the_page_says_what_helps(
    train, post, monkeypatch, machine, newest_python, advice
):
    monkeypatch.setattr("models_registry.training_process.has_tensorflow", lambda: False)
    monkeypatch.setattr("models_registry.training_process.is_tensorflow_made_for_machine", lambda: machine)
    monkeypatch.setattr("models_registry.training_process.NEWEST_PYTHON", newest_python)
    page = post("model-train", architecture="blend", seed=0).text
    assert (advice in page, "pip install" in page) == (True, advice == "[lstm]")
    assert not ModelVersion.objects.exists()


def test_the_button_trains_with_the_chosen_settings(train, post, get, admin):
    assert "Waiting for a worker" in post("model-train", architecture="published", seed=7).text
    seen = []
    version = train(during=lambda: seen.append(get("model-progress", ModelVersion.objects.get().pk).text))
    assert (version.settings["architecture"], version.settings["seed"]) == ("published", 7)
    assert version.started_by == admin
    assert "Validation: 70%" in seen[0]
    assert get("model-progress", version.pk)["HX-Refresh"] == "true"


def test_a_bad_seed_starts_nothing(train, post):
    assert "Seed: Ensure" in post("model-train", architecture="blend", seed=-1).text
    assert not ModelVersion.objects.exists()


def test_the_page_says_that_a_training_died_and_who_serves(train, get):
    def die():
        raise TrainingError(Problem.MEMORY)

    first = train()
    train(during=die)
    assert f"over its memory limit. Version {first.pk} goes on serving." in get("models").text


def test_an_outdated_version_is_reported_and_cannot_return(train, outdate, get, post):
    first = train()
    outdate(first)
    assert "does not read" in get("models").text
    second = train()
    assert "does not read" in post("model-promote", first.pk).text
    assert "does not read" in post("model-roll-back", second.pk).text
    assert model_state().live == second


def test_a_worse_version_can_be_promoted_by_a_person(train, post, admin):
    train()
    worse = train(contrato=[1, 0, 0])
    Job.objects.all().delete()
    post("model-promote", worse.pk)
    assert (model_state().live, Job.objects.get().kind) == (worse, "suggest")
    assert AuditEntry.objects.get(actor=admin, action="model_promoted").subject == str(worse.pk)


def test_each_rollback_goes_one_version_back_even_if_sent_twice(train, post):
    first, second, third = train(), train(), train()
    post("model-roll-back", third.pk)
    assert "no longer live" in post("model-roll-back", third.pk).text
    assert model_state().live == second
    post("model-roll-back", second.pk)
    assert "No earlier version" in post("model-roll-back", first.pk).text
    assert model_state().live == first


def test_only_an_old_version_is_deleted(train, post, storage_folder, django_capture_on_commit_callbacks):
    old, live = train(), train()
    with django_capture_on_commit_callbacks(execute=True):
        post("model-delete", old.pk)
        post("model-delete", live.pk)
    assert list(ModelVersion.objects.all()) == [live]
    assert [(storage_folder / version.file).exists() for version in (old, live)] == [False, True]


def test_settings_are_saved_and_audited(post):
    post("model-settings", retrain_after=50)
    post("model-settings", retrain_after="many", cautious="on")
    assert (model_state().cautious, model_state().retrain_after) == (False, 50)
    entry = AuditEntry.objects.get(action="model_settings_changed")
    assert entry.details == {"cautious": False, "retrain_after": 50}


def test_a_comparison_puts_the_worst_rule_and_too_short_errors_first(train, post, get):
    first, second = train(recibo=[0, 0, 1]), train(contrato=[1, 0, 0])
    assert "Tick two" in post("model-compare", version=[first.pk]).text
    post("model-compare", version=[first.pk, second.pk])
    drain("train")
    tables = get("model-comparison").context["tables"]
    assert tables["rules"].rows[-1][0] == "escritura"
    assert [[*row[:3], row[3] > 0, row[4] > 0] for row in tables["confusion"].rows] == [
        ["contrato", "recibo", "✕ Too short", False, True],
        ["recibo", "escritura", "Long enough", True, False],
    ]


def test_a_versions_figures_export(train, get):
    response = get("model", train().pk, table="figures", format="csv")
    assert '"Accuracy","1.0","1.0"' in response.getvalue().decode()


def test_every_too_short_figure_follows_a_period_that_was_edited_since(train, rules, post, get):
    first, second = train(), train(contrato=[1, 0, 0], recibo=[0, 1, 0])
    post("model-compare", version=[first.pk, second.pk])
    drain("train")
    errors = {(true, chosen): count for true, chosen, count, _short in second.figures["on"]["confusion"]}
    receipt, contract, _deed = rules
    assert "Periods have changed" not in get("model", second.pk).text
    change_rule(receipt, {"current_months": 240}, None)

    wrong, page = errors[receipt.pk, contract.pk], get("model", second.pk)
    assert wrong != errors[contract.pk, receipt.pk]
    matrix = page.context["matrix"]
    assert [(rule.code, short) for rule, _cells, short in matrix.rows] == [
        ("contrato", 0),
        ("recibo", wrong),
        ("escritura", 0),
    ]
    assert [cell.too_short for cell in matrix.rows[1][1]] == [True, False, False]
    assert matrix.too_short == get("models").context["rows"][0]["figures"]["too_short"] == wrong
    for name, *args in (("model", second.pk), ("model-comparison",)):
        assert "Periods have changed" in get(name, *args).text
        figures, confusion = (
            get(name, *args, table=table, format="csv").getvalue().decode()
            for table in ("figures", "confusion")
        )
        assert re.search(rf'"Too-short errors",.*"{wrong}"\s', figures)
        assert '"recibo","contrato","✕ Too short"' in confusion
        assert '"contrato","recibo","Long enough"' in confusion
