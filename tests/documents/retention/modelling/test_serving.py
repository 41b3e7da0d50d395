from django.utils import timezone

from documents.retention.modelling.serving import Advice, advise
from documents.retention.models import Edition, Equivalence, Rule
from models_registry import versions
from models_registry.models import ModelState

DOUBT = [0.6, 0.4, 0]


def move(rules, applied_at):
    """Retire the rules, and give the first two one successor."""
    Edition.objects.filter(pk=rules[0].edition_id).update(retired=True)
    new = Rule.objects.create(edition=Edition.objects.create(name="New"), code="recibo", current_months=120)
    for old in rules[:2]:
        Equivalence.objects.create(old=old, edition=new.edition, new=new, applied_at=applied_at)
    return new


def test_there_is_no_advice_without_a_model(db):
    assert advise(["recibo"]) is None


def test_advice_names_its_rule_alternatives_words_and_version(train, rules):
    version = train(recibo=DOUBT)
    assert advise(["recibo de luz", "", "nada"], cautious=False) == [
        Advice(rules[0].pk, 0.6, [(rules[1].pk, 0.4)], ["recibo"], version.pk, False),
        None,
        None,
    ]


def test_caution_is_on_until_an_administrator_turns_it_off(train, rules):
    train(recibo=DOUBT)
    [advice] = advise(["recibo"])
    assert (advice.rule_id, advice.confidence, advice.cautious) == (rules[1].pk, 0.4, True)
    ModelState.objects.update(cautious=False)
    assert advise(["recibo"])[0].rule_id == rules[0].pk


def test_caution_follows_the_periods_as_they_are_now(train, rules):
    train(recibo=DOUBT)
    assert advise(["recibo"])[0].rule_id == rules[1].pk
    Rule.objects.filter(pk=rules[0].pk).update(current_months=600)
    assert advise(["recibo"])[0].rule_id == rules[0].pk


def test_a_promotion_by_another_process_is_noticed(train):
    first, second = train(), train()
    assert advise(["recibo"])[0].model_id == second.pk
    ModelState.objects.update(live=first)
    assert advise(["recibo"])[0].model_id == first.pk


def test_retired_rules_follow_their_equivalences_or_are_left_out(train, rules):
    train(recibo=DOUBT)
    new = move(rules, timezone.now())
    merged, left_out = advise(["recibo", "escritura"])
    assert (merged.rule_id, merged.confidence, left_out) == (new.pk, 1, None)


def test_an_equivalence_that_was_not_applied_is_not_followed(train, rules):
    train()
    move(rules, None)
    assert advise(["recibo"]) is None


def test_an_outdated_model_gives_no_advice(train, outdate):
    outdate(train())
    assert advise(["recibo"]) is None


def test_a_damaged_file_gives_no_advice_until_it_is_restored(train, storage_folder):
    file = storage_folder / train().file
    whole = file.read_bytes()
    file.write_bytes(whole[:9])
    versions._read.cache_clear()
    assert advise(["recibo"]) is None
    file.write_bytes(whole)
    assert advise(["recibo"])[0].confidence == 1
