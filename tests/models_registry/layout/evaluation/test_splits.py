from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from models_registry.layout.evaluation.splits import one_example, seventy_thirty, with_unknowns

LABELS = [0] * 10 + [1] * 3 + [2] * 2 + [3]


def test_seventy_thirty_enrols_most_of_each_class_and_at_least_one():
    assert Counter(LABELS[n] for n in seventy_thirty(LABELS, 0).enrolled) == {0: 7, 1: 2, 2: 1, 3: 1}


def test_one_example_enrols_one_of_each_class():
    assert sorted(LABELS[n] for n in one_example(LABELS, 0).enrolled) == [0, 1, 2, 3]


def test_a_fifth_of_the_classes_are_withheld_whole():
    labels = list(range(10)) * 4
    assert list(Counter(labels[n] for n in with_unknowns(labels, 0).withheld).values()) == [4, 4]


def test_the_seed_decides_the_split():
    assert seventy_thirty(LABELS, 1) == seventy_thirty(LABELS, 1) != seventy_thirty(LABELS, 2)


@given(st.lists(st.integers(0, 8), min_size=1), st.sampled_from([seventy_thirty, one_example, with_unknowns]))
def test_every_document_has_exactly_one_role(labels, make_split):
    split = make_split(labels, 0)
    assert sorted(split.enrolled + split.tested + split.withheld) == list(range(len(labels)))
