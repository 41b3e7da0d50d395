import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.retention.models import Rule
from documents.retention.ordering import is_shorter, may_be_shorter

END = "Fim da vigência"


def rule(months=None, event="", more=None, destination="elimination"):
    return Rule(current_months=months, current_event=event, intermediate_months=more, destination=destination)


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
