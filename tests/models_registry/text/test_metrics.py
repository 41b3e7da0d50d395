import json

import numpy as np
import pytest

from models_registry.text.metrics import score

PROBABILITIES = np.array([[0.95, 0.05, 0], [0.95, 0.05, 0], [0.35, 0.65, 0], [0.35, 0.65, 0]])
SHORTER = np.less.outer(range(3), range(3))


def test_figures_match_a_worked_example():
    figures = score(PROBABILITIES, [0, 0, 1, 1], [0, 1, 1, 1], SHORTER)
    assert (figures["accuracy"], figures["too_short"]) == (0.75, 1)
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 0.8) / 2)
    assert figures["ece"] == pytest.approx((0.45 + 0.35) / 2)
    assert figures["confusion"] == [[1, 0, 0], [1, 2, 0], [0, 0, 0]]
    assert figures["per_label"][1] == {"precision": 1, "recall": 2 / 3, "f1": 0.8, "support": 3}
    assert json.loads(json.dumps(figures)) == figures


def test_too_long_is_not_too_short():
    assert score(PROBABILITIES, [1, 2, 1, 2], [0, 0, 0, 1], SHORTER)["too_short"] == 0


def test_nothing_cannot_be_scored():
    with pytest.raises(ValueError, match="nothing"):
        score(PROBABILITIES[:0], [], [], SHORTER)
