import numpy as np
import pytest

from models_registry.text.caution import choose


def ladder(years):
    return np.less.outer(years, years)


def years_chosen(chances, cautious=True):
    probabilities = np.array([[chances.get(years, 0) for years in range(1, 8)]])
    return choose(probabilities, ladder(range(1, 8)), cautious)[0] + 1


def test_without_caution_the_likeliest_wins():
    assert years_chosen({1: 0.51, 7: 0.49}, cautious=False) == 1


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({2: 0.6, 5: 0.4}, 5),
        ({2: 0.97, 5: 0.03}, 2),
        ({2: 0.4, 5: 0.6}, 5),
        ({1: 0.5, 2: 0.47, 7: 0.03}, 2),
        ({1: 0.5, 2: 0.25, 3: 0.25}, 3),
        (dict.fromkeys(range(1, 8), 1 / 7), 7),
    ],
)
def test_doubt_climbs_the_ladder_only_as_far_as_it_reaches(chances, expected):
    assert years_chosen(chances) == expected


def test_thinly_spread_doubt_does_not_leap_to_the_longest_period():
    assert years_chosen({1: 0.88} | dict.fromkeys(range(2, 8), 0.02)) == 1


def test_caution_never_shortens():
    probabilities = np.random.default_rng(0).dirichlet(np.full(7, 0.3), 2000)
    assert (choose(probabilities, ladder(range(7)), True) >= probabilities.argmax(axis=1)).all()


def test_caution_halves_too_short_errors_on_a_ladder():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet(np.full(7, 0.03), 4000)
    truth = np.array([random.choice(7, p=row) for row in probabilities])
    plain, careful = (choose(probabilities, ladder(range(7)), cautious) for cautious in (False, True))
    assert (careful < truth).sum() < (plain < truth).sum() / 2


def test_labels_that_cannot_be_compared_keep_the_likeliest():
    assert choose(np.array([[0.3, 0.4, 0.3]]), np.zeros((3, 3), bool), True).tolist() == [1]


def test_of_two_rules_with_one_longer_period_the_likelier_is_taken():
    assert choose(np.array([[0.5, 0.2, 0.3]]), ladder([1, 5, 5]), True).tolist() == [2]
