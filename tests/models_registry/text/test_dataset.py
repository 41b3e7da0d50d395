import numpy as np
import pytest

from models_registry.text.dataset import TooLittleDataError, check_enough, split_validation


@pytest.mark.parametrize(
    ("labels", "counts"), [([], (0, 0)), ([1, 2] * 9, (18, 2)), ([1] * 50, (50, 1)), (range(30), (30, 30))]
)
def test_too_little_data_is_refused_with_its_counts(labels, counts):
    with pytest.raises(TooLittleDataError) as refusal:
        check_enough(labels)
    assert (refusal.value.texts, refusal.value.labels) == counts


def test_validation_takes_each_labels_share_and_leaves_single_texts():
    targets = np.array([0] * 70 + [1] * 30 + [2, 3])
    learn, held = split_validation(targets, seed=1)
    assert np.bincount(targets[held], minlength=4).tolist() == [14, 6, 0, 0]
    assert sorted([*learn, *held]) == list(range(102))
