from pytest import approx

from models_registry.layout.evaluation.contenders import Answer
from models_registry.layout.evaluation.measures import (
    Accuracy,
    Loop,
    Unknowns,
    measure_accuracy,
    measure_loop,
    measure_unknowns,
)
from models_registry.layout.evaluation.splits import Split
from models_registry.layout.review_loop import LoopResult


def answering(answers):
    return lambda _enrolled, queries: [answers[number] for number in queries]


def test_a_small_class_weighs_as_much_as_a_large_one_in_the_mean_over_classes():
    splits = [Split([], [0, 1, 2, 3], [])] * 2
    found = measure_accuracy(answering([Answer(0, 1)] * 4), splits, [0, 0, 0, 1], "ab")
    assert found == Accuracy(accuracy=0.75, class_mean=0.5, errors=2, tested=8, errors_by_class={"b": 2})


def test_an_unknown_is_caught_only_strictly_below_95_percent_of_the_known():
    known = [Answer(0, confidence, True) for confidence in [0.1, 0.5] + [0.9] * 18]
    strangers = [Answer(0, confidence, confidence > 0.9) for confidence in (0.2, 0.49, 0.5, 0.95)]
    split = Split([], list(range(20)), [20, 21, 22, 23])
    assert measure_unknowns(answering(known + strangers), [split]) == Unknowns(0.5, 0.25, 4)


def test_silent_errors_are_a_share_of_the_accepted():
    runs = [LoopResult([0, 1], [2, 3], [3]), LoopResult([0], [1, 2, 3], [])]
    assert measure_loop(runs, [0, 0, 0, 1], "ab") == Loop(approx(0.375), approx(0.25), 1, 5, {"b": 1})


def test_a_loop_that_accepts_nothing_has_no_error_rate():
    assert measure_loop([LoopResult(asked=[0])], [0], "a") == Loop(1.0, None, 0, 0, {})
