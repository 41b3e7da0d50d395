import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models_registry.layout.index import SignatureIndex


@given(st.integers(0, 1000))
def test_the_index_answers_as_a_full_scan_while_it_grows(seed):
    random = np.random.default_rng(seed)
    templates = random.integers(0, 6, (30, 24), np.uint32)
    index = SignatureIndex(24)

    def variant(label):
        return np.where(random.random(24) < 0.2, random.integers(0, 50, 24, np.uint32), templates[label])

    for example, label in enumerate(random.integers(0, 30, 120).tolist()):
        index.add(example, label, variant(label))
        if example % 10 == 0:
            query = variant(random.integers(30))
            assert list(index.nearest(query, 3, 4).items()) == list(
                index.nearest(query, 3, 4, scan_all=True).items()
            )
    assert len(index.postings)


def test_classes_and_examples_come_nearest_first():
    index = SignatureIndex(3)
    for example, label, values in [
        (1, 7, [1, 0, 0]),
        (2, 8, [1, 2, 0]),
        (3, 8, [1, 2, 3]),
        (4, 9, [0, 0, 0]),
    ]:
        index.add(example, label, np.array(values, np.uint32))
    assert list(index.nearest(np.array([1, 2, 3], np.uint32), 2, 5).items()) == [(8, [3, 2]), (7, [1])]
