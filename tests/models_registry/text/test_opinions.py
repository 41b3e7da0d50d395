import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_registry.text.drift import RECENT, Agreement, find_fall
from models_registry.text.memory import Memory
from models_registry.text.opinions import Adviser, Precedent
from models_registry.text.replay import History, replay, tally
from models_registry.text.vectors import cosines, vectorise
from models_registry.text.wording import Entry, Wording

SIZE = 4
WORDS = ["".join(letters) for letters in itertools.product("bcdfglmprt", "aeiou", "lmnrs", "aeiou")]
COMMON = " ".join(WORDS[-6:])
# Label 3 is kept for ever.
SHORTER = np.outer(np.arange(SIZE) != 3, np.arange(SIZE) == 3)
SURE = np.array([0.999, 0.0005, 0.0005, 0])


def texts_of(label, count, seed=0):
    """Each label has thirty words of its own, and a text takes twelve."""
    lots = random.Random(f"{label} {seed}")
    return [f"{' '.join(lots.sample(WORDS[30 * label :][:30], 12))} {COMMON}" for _ in range(count)]


OLD = [(text, label) for label in range(3) for text in texts_of(label, 60)]


def adviser(old=(), fresh=(), decided=True, entries=()):
    texts, labels = [text for text, _ in (*old, *fresh)], [label for _, label in (*old, *fresh)]
    later = np.arange(len(texts)) >= len(old)
    memory = Memory(vectorise(texts), np.array(labels, int), later, np.full(len(texts), decided), SIZE)
    return Adviser(memory, Wording(entries))


def opinion(known, text, belief=None, precedents=()):
    return known.opinions([text], [belief], [precedents])[0]


def choices(known, opinions, cautious):
    return known.choices(opinions, SHORTER[np.ix_(known.known, known.known)], cautious)


def test_with_nothing_new_the_model_speaks():
    found = opinion(adviser(OLD, decided=False), OLD[0][0], SURE)
    assert found.probabilities[0] == pytest.approx(0.999, abs=0.01)
    assert (found.sources(0), found.unfamiliar) == (["model", "similar"], False)


def test_a_sure_model_is_not_believed_on_a_text_unlike_its_own():
    found = opinion(adviser(OLD), texts_of(3, 1)[0], SURE)
    assert found.unfamiliar
    assert found.probabilities.max() < 0.5


@pytest.mark.parametrize("decided", [True, False])
def test_twenty_texts_teach_a_label_that_the_model_lacks_and_cost_the_others_nothing(decided):
    known = adviser(OLD, [(text, 3) for text in texts_of(3, 20)], decided)
    for label in (0, 3):
        found = known.opinions(texts_of(label, 30, seed=1), [SURE] * 30)
        assert choices(known, found, cautious=False) == [label] * 30


def test_the_newest_decision_beats_many_older_copies_and_caution_leaves_it_be():
    text = texts_of(3, 1)[0]
    known = adviser([*OLD, *[(text, 3)] * 300], [(f"{text} outra", 1)])
    found = opinion(known, text, np.array([0, 0, 0, 1.0]))
    assert choices(known, [found], cautious=True) == [1]
    assert found.probabilities[1] < 0.9
    assert np.argsort(-found.probabilities)[1] == 3


def test_a_later_import_does_not_overrule_a_decision():
    text = OLD[0][0]
    memory = Memory(
        vectorise([text] * 6), np.array([1, 0, 0, 0, 0, 0]), np.ones(6, bool), np.arange(6) == 0, SIZE
    )
    assert opinion(Adviser(memory, Wording([])), text).probabilities.argmax() == 1


def test_two_variants_that_people_tell_apart_keep_their_labels():
    first, second = (f"{word} {' '.join(WORDS[:16])}" for word in ("entrada compra", "saida venda"))
    assert 0.8 < cosines(vectorise([first]), vectorise([second]))[0, 0] < 0.9
    known = adviser(fresh=[(first, 0), (second, 1)])
    assert [opinion(known, text).probabilities.argmax() for text in (first, second)] == [0, 1]


@pytest.mark.parametrize(
    ("newest_first", "expected"),
    [([1], 1), ([1] + [2] * 11, 1), ([2, 1] + [2] * 10, 2), ([1, 2, 1, 2], 0)],
)
def test_a_template_gives_its_newest_rule_unless_its_rules_keep_changing(newest_first, expected):
    precedents = [Precedent(label, False) for label in newest_first]
    found = opinion(adviser(OLD), texts_of(0, 1, seed=1)[0], SURE, precedents)
    assert found.probabilities.argmax() == expected
    assert found.sources(expected)[0] == ("template" if expected else "model")


@pytest.mark.parametrize(("corrected", "expected"), [(True, 1), (False, 3)])
def test_caution_may_overrule_a_template_but_not_a_correction(corrected, expected):
    known = adviser([*OLD, *((text, 3) for text in texts_of(3, 60))], decided=False)
    found = opinion(known, texts_of(3, 1, seed=1)[0], np.array([0, 0, 0, 1.0]), [Precedent(1, corrected)])
    assert choices(known, [found], cautious=True) == [expected]


ENTRIES = [
    Entry(None, 1, "020", (), "Pessoal", ""),
    Entry(0, 1, "021", ("Pessoal",), "Férias", "Quanto ao auxílio-creche, classificar no código 022."),
    Entry(1, 1, "022", ("Pessoal",), "Benefícios", "Pagos em 021 parcelas ou de uma vez."),
    Entry(2, 1, "031", (), "Aquisição de material", ""),
]


@pytest.mark.parametrize(
    ("text", "label"), [("Auxílio-creche", 1), ("Aquisições de materiais", 2), ("parcelas", 1), ("FERIAS", 0)]
)
def test_the_wording_follows_cross_references_and_plurals(text, label):
    found = opinion(adviser(entries=ENTRIES), text)
    assert (found.probabilities.argmax(), found.sources(label), found.unfamiliar) == (
        label,
        ["scope_notes"],
        True,
    )


def test_the_wording_answers_only_where_decisions_do_not():
    decided = "Férias do setor de cobrança em janeiro"
    known = adviser(fresh=[(decided, 3)], entries=ENTRIES)
    assert [opinion(known, text).probabilities.argmax() for text in (decided, "material")] == [3, 2]


texts = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS[:12]), max_size=8).map(" ".join))
labelled = st.lists(st.tuples(texts, st.integers(0, SIZE - 1)), max_size=30)


@given(labelled, labelled, texts, st.booleans())
def test_any_history_gives_probabilities_and_a_choice(old, fresh, text, modelled):
    known = adviser(old, fresh, entries=ENTRIES)
    found = opinion(known, text, SURE if modelled else None)
    assert found.probabilities.min() >= 0
    assert found.probabilities.sum() <= 1 + 1e-6
    assert not found.probabilities.any() or found.sources(choices(known, [found], True)[0])


@given(labelled, st.lists(st.sampled_from(WORDS[:12]), min_size=1).map(" ".join), st.integers(0, SIZE - 1))
def test_a_text_that_was_just_decided_gets_that_label_whatever_came_before(old, text, label):
    known = adviser(old, [(text, label)])
    assert choices(known, [opinion(known, text, SURE)], cautious=True) == [label]


def test_a_replay_never_sees_a_label_before_its_suggestion():
    rows = [(text, label) for label in (0, 3) for text in texts_of(label, 30)]
    history = History([text for text, _ in rows], np.array([label for _, label in rows]), SHORTER)
    outcomes = replay(history, lambda _outcomes: None, cautious=True)
    assert [(one.right, one.unfamiliar) for one in (outcomes[0], outcomes[30])] == [(False, True)] * 2
    assert outcomes[30].too_short
    assert tally(outcomes[10:30] + outcomes[40:])["right"] == 40


def agreeing(share, count, seed=0):
    lots = random.Random(seed)
    return [lots.random() < share for _ in range(count)]


def test_a_fall_is_found_and_chance_seldom_passes_for_one():
    assert find_fall(agreeing(0.9, 200) + agreeing(0.4, RECENT)).now.share < 0.6
    steady = agreeing(0.85, 3000)
    assert sum(bool(find_fall(steady[:end])) for end in range(len(steady))) < 10


def test_while_decisions_are_few_the_models_test_is_the_measure():
    poor = agreeing(0.4, RECENT)
    assert find_fall(poor) is None
    assert find_fall(poor, Agreement(93, 100)).before.share == 0.93
    assert find_fall(poor[1:], Agreement(93, 100)) is None
