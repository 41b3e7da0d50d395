from datetime import timedelta

import pytest
from django.utils import timezone

from core.errors import RefusedError
from core.jobs import claim_next, retry_job, sweep
from core.models import AuditEntry, Job
from documents.retention.modelling import jobs
from documents.retention.models import Rule
from models_registry.holdout import is_held_out
from models_registry.models import ModelState, ModelVersion, TrainingText
from models_registry.text.settings import Settings
from models_registry.training_process import Problem, TrainingError
from models_registry.versions import model_state

SHORT, MIDDLE, LONG = [1, 0, 0], [0, 1, 0], [0, 0, 1]


def held_out(texts, word=""):
    return sum(is_held_out(one.text) for one in texts if one.text.startswith(word))


def die():
    raise TrainingError(Problem.MEMORY)


def decide(rule, count):
    for _ in range(count):
        TrainingText.objects.create(key=TrainingText.objects.count(), text="recibo novo", label=rule.pk)


def test_the_first_version_goes_live_with_its_record(train, texts):
    version = train()
    assert model_state().live == version
    assert version.trained_on == len(texts) - held_out(texts)
    assert (version.figures["off"]["count"], version.figures["off"]["accuracy"]) == (held_out(texts), 1)
    assert (len(version.fingerprint), len(version.curves), version.settings["seed"]) == (64, 1, 0)
    assert Job.objects.get().kind == "suggest"
    assert {entry.action for entry in AuditEntry.objects.all()} == {"training_started", "model_promoted"}


def test_an_equal_version_goes_live(train):
    first, second = train(), train()
    assert (model_state().live, second.fingerprint) == (second, first.fingerprint)


def test_a_less_accurate_version_does_not_go_live(train):
    first, second = train(), train(recibo=LONG)
    assert (model_state().live, second.verdict["too_short"]) == (first, [0, 0])


def test_an_equally_accurate_version_with_more_too_short_errors_does_not_go_live(train, texts):
    first, second = train(contrato=LONG), train(contrato=SHORT)
    assert second.verdict["accuracy"][0] == second.verdict["accuracy"][1]
    assert (model_state().live, second.verdict["too_short"]) == (first, [held_out(texts, "contrato"), 0])


def test_the_live_version_is_scored_again_on_todays_texts(train, rules):
    train()
    TrainingText.objects.filter(label=rules[0].pk).update(label=rules[1].pk)
    second = train(recibo=MIDDLE)
    assert (model_state().live, second.verdict["too_short"][0]) == (second, 0)
    assert second.verdict["too_short"][1] > 0


def test_periods_that_cannot_be_compared_are_counted_apart(train, rules, texts):
    Rule.objects.filter(pk=rules[0].pk).update(current_event="aprovação das contas")
    figures = train(contrato=SHORT).figures["off"]
    assert (figures["too_short"], figures["incomparable"]) == (0, held_out(texts, "contrato"))


def test_with_nothing_held_out_only_the_first_goes_live(train, texts):
    TrainingText.objects.filter(pk__in=[one.pk for one in texts if is_held_out(one.text)]).delete()
    first, second = train(), train()
    assert (model_state().live, first.figures, second.verdict["outcome"]) == (first, None, "untested")


def test_a_cancelled_training_stores_nothing(train, admin, storage_folder):
    version = train(during=lambda: jobs.cancel_training(jobs.under_way(), by=admin))
    assert (version.state, model_state().live, storage_folder.exists()) == ("cancelled", None, False)


def test_one_training_runs_at_a_time(train):
    jobs.start_training(Settings(), by=None)
    with pytest.raises(RefusedError, match="already under way"):
        jobs.start_training(Settings(), by=None)


def lose_the_worker():
    claim_next("train").held().update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    sweep()


def test_a_training_whose_worker_died_starts_again_by_itself(train):
    first, second = train(), jobs.start_training(Settings(), by=None)
    lose_the_worker()
    second.refresh_from_db()
    assert (model_state().live, second.state, second.restarts) == (first, "waiting", 1)
    assert train() == second == model_state().live


def test_a_training_whose_process_was_killed_starts_again_and_one_over_a_limit_does_not(train):
    problems = [Problem.KILLED]

    def end():
        if problems:
            raise TrainingError(problems.pop())

    version = train(during=end)
    assert (version.state, version.restarts) == ("done", 1)
    problems.append(Problem.MEMORY)
    version = train(during=end)
    assert (version.state, version.restarts) == ("failed", 0)


def test_a_person_need_not_wait_for_a_restart(train, admin):
    first = jobs.start_training(Settings(), by=None)
    lose_the_worker()
    second = jobs.start_training(Settings(seed=1), by=admin)
    first.refresh_from_db()
    assert (first.state, jobs.under_way()) == ("cancelled", second)


def test_a_training_that_is_killed_every_time_fails_and_its_job_can_be_retried(train):
    first, second = train(), jobs.start_training(Settings(), by=None)
    for _time in range(jobs.MOST_RESTARTS + 1):
        lose_the_worker()
    second.refresh_from_db()
    assert (model_state().live, second.state, second.problem) == (first, "failed", "killed")
    retry_job(Job.objects.get(kind="train"))
    jobs.TRAIN.run(claim_next("train"))
    assert model_state().live == second


def test_too_little_data_is_explained_with_its_counts(train, texts):
    learning = [one.pk for one in texts if not is_held_out(one.text)]
    TrainingText.objects.exclude(pk__in=learning[:7]).delete()
    with pytest.raises(RefusedError, match=r"20 texts under 2 rules.*Texts now: 7\. Rules: 1\."):
        train()
    assert not ModelVersion.objects.exists()


def test_training_starts_by_itself_after_enough_decisions(train, rules):
    train()
    ModelState.objects.update(retrain_after=3)
    decide(rules[0], 2)
    assert jobs.train_if_due() is None
    decide(rules[0], 1)
    assert jobs.train_if_due().automatic
    assert jobs.train_if_due() is None


def test_a_threshold_of_zero_never_starts_one(train):
    model_state()
    ModelState.objects.update(retrain_after=0)
    assert jobs.train_if_due() is None


def test_a_failure_does_not_start_a_loop(train, rules):
    assert jobs.train_if_due() == train(during=die)
    decide(rules[0], 1)
    assert jobs.train_if_due() is None


def test_an_outdated_model_is_replaced_whatever_its_figures_were(train, outdate):
    outdate(train())
    assert jobs.train_if_due() == train(recibo=LONG) == model_state().live


def test_replacing_an_outdated_model_is_tried_once(train, outdate):
    outdate(train())
    assert jobs.train_if_due() == train(during=die)
    assert jobs.train_if_due() is None
