from pytest import approx

from models_registry.layout.evaluation.reliability import Bin, measure_reliability


def test_calibration_error_weighs_each_bin_by_its_answers():
    found = measure_reliability([(0.0, False), (1.0, True), (1.0, True), (1.0, False)])
    assert found.bins == [Bin(0.0, 0.1, 1, 0.0, 0.0), Bin(0.99, 1.0, 3, 1.0, approx(2 / 3))]
    assert found.expected_calibration_error == approx(0.25)
