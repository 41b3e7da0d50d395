import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.retention.custody.suspension import Span
from documents.retention.custody.terms import Happening, term_under
from documents.retention.models import Rule
from documents.retention.ordering import covers, is_shorter, may_be_shorter

LATEST, ACCOUNTS = "O mais recente entre o ato e o fim da vigência", "Aprovação das contas"
END = "Fim da vigência"


def rule(months=None, event="", more=None, destination="elimination", **rest):
    phases = {"current_months": months, "current_event": event, "intermediate_months": more}
    return Rule(**phases, destination=destination, **rest)


@pytest.mark.parametrize(
    ("given_rule", "true_rule", "shorter", "asks"),
    [
        (rule(24), rule(60), True, True),
        (rule(60), rule(24), False, False),
        (rule(24, more=36), rule(60, "Arquivamento"), False, False),
        (rule(1200), rule(12, destination="permanent"), True, True),
        (rule(12, destination="permanent"), rule(1200), False, False),
        (rule(None, END), rule(None, "FIM DA VIGENCIA", 60), True, True),
        (rule(84), rule(None, END), None, True),
        (rule(None, END), rule(60), None, True),
        (rule(60, END), rule(24), None, False),
        (rule(), rule(60), None, False),
        (rule(60), Rule(current_months=12, intermediate_event="Transferência"), None, True),
        (rule(60, destination=""), rule(12, destination="permanent"), None, True),
    ],
)
def test_the_order_of_periods(given_rule, true_rule, shorter, asks):
    assert (is_shorter(given_rule, true_rule), may_be_shorter(given_rule, true_rule)) == (shorter, asks)


months = st.none() | st.integers(1, 1200)
rules = st.builds(
    rule, months, st.sampled_from(["", END]), months, st.sampled_from(["", "elimination", "permanent"])
)


@given(rules, rules)
def test_two_rules_are_never_each_shorter_than_the_other(one, other):
    assert not (is_shorter(one, other) and is_shorter(other, one))


@pytest.mark.parametrize(
    ("new", "old", "covered"),
    [
        (rule(60, END), rule(60, "após o FIM DA VIGENCIA"), True),
        (rule(60, END), rule(24, "Arquivamento"), True),
        (rule(1200), rule(12, END), False),
        (rule(60, END), rule(60, LATEST), True),
        (rule(60, LATEST), rule(60, END), False),
        (rule(12, destination="permanent"), rule(to_complete=True), True),
        (rule(to_complete=True), rule(12, destination="permanent"), False),
        (rule(1200, id=1), rule(12, to_complete=True, id=2), False),
        (rule(12, destination="", id=1), rule(12, destination="", id=1), True),
        (rule(12, id=1), rule(12, to_complete=True, id=1), False),
        (rule(84, destination=""), rule(60), True),
        (rule(12, destination=""), rule(60), False),
        (rule(1200), rule(12, suspended_by_holds=True), False),
        (rule(12, suspended_by_holds=True), rule(12), True),
        (rule(240), rule(24, more=96), False),  # A late transfer puts off only the second.
        (rule(24, more=36), rule(60), True),
        (rule(12, more=60, intermediate_event=ACCOUNTS), rule(60), True),
        (rule(120, more=120), rule(12, more=60, intermediate_event=ACCOUNTS), False),
    ],
)
def test_which_rule_covers_which(new, old, covered):
    assert covers(new, old) is covered


NAMES = ["", "Arquivamento", "Transferência", END, "Ato", LATEST, ACCOUNTS]


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_nothing_ends_sooner_under_a_rule_that_covers(random):
    def day():
        return dt.date(2020, random.randint(1, 4), 1) + dt.timedelta(random.choice([-3, -2, -1, 0, 14, 400]))

    def erasable_after(rule, *facts):
        term = term_under(rule, *facts)
        return term.ends_on if term.ends_on and term.destination == "elimination" else dt.date.max

    lengths = [None, 0, 1, 2, 3, 12]
    rules = [
        rule(
            *(random.choice(lengths), random.choice(NAMES), random.choice(lengths)),
            random.choice(["elimination"] * 18 + ["", "permanent"]),
            intermediate_event=random.choice(["", "", *NAMES]),
            to_complete=random.random() < 0.05,
            suspended_by_holds=random.random() < 0.5,
            id=pk,
        )
        for pk in range(40)
    ]
    pairs = [(new, old) for new in rules for old in rules if covers(new, old)]
    assert all((each, each) in pairs for each in rules)
    for _ in range(25):
        events = [Happening(name, day()) for name in random.choices(NAMES[1:], k=random.randint(1, 4))]
        held = [Span(*sorted([day(), random.choice([day(), day(), dt.date.max])])) for _ in range(2)]
        facts = events, random.choice([None, day()]), held[: random.randint(0, 2)]
        ends = {each: erasable_after(each, *facts) for each in rules}
        assert [(new, old) for new, old in pairs if ends[new] < ends[old]] == []
