from collections import Counter

import numpy as np

from models_registry.layout.methods import PUBLISHED, MemoryBase
from models_registry.layout.research import Selectivity, cross_validate, hash_selectivity, stratified_sample
from tests.factories import summary_of


def test_selectivity_of_a_worked_example():
    first, second = hash_selectivity(np.array([[1, 2, 3], [1, 4, 5], [1, 2, 9]]), [7, 7, 8])
    assert (first, second) == (Selectivity(7, 2, 1, 2, 5, 2), Selectivity(8, 1, 3, 2, 3, 2))
    assert (first.overlap, first.tie, first.tie_break, second.tie) == (0.4, 0.2, 0.4 * 0.2, 0)


def test_cross_validation_never_matches_an_example_with_itself():
    texts = ["one red fox runs"] * 2 + ["two blue birds sing", "six old cats sleep", "six old cats sleep"]
    prints = [MemoryBase(PUBLISHED).fingerprint(summary_of(text)) for text in texts]
    suggested = cross_validate(prints, [1, 1, 2, 2, 3], PUBLISHED, 20, 5, lambda share: None)
    assert suggested == {0: 1, 1: 1, 2: None, 3: 3}


def test_a_sample_is_proportional_and_keeps_small_classes_testable():
    labels = [1] * 900 + [2] * 96 + [3] * 3 + [4]
    assert Counter(labels[n] for n in stratified_sample(labels, 100)) == {1: 90, 2: 10, 3: 2, 4: 1}
