"""Mapping a model's labels to today's rules, which may have changed since it was trained."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from documents.retention.models import TERMS, Equivalence, Rule
from documents.retention.ordering import is_shorter
from documents.retention.schedule.rules import usable_rules


def current_rules(labels: Iterable[int]) -> dict[int, Rule]:
    """Each label's usable rule. A retired one follows its applied equivalences, or is left out."""
    applied = Equivalence.objects.filter(
        applied_at__isnull=False, new__isnull=False, old__edition__retired=True
    )
    moved = dict(applied.order_by("applied_at").values_list("old_id", "new_id"))
    ends = {}
    for label in labels:
        end, passed = label, set()
        while end in moved and end not in passed:
            passed.add(end)
            end = moved[end]
        ends[label] = end
    rules = usable_rules().in_bulk(set(ends.values()))
    return {label: rules[end] for label, end in ends.items() if end in rules}


def by_rule(
    probabilities: np.ndarray, labels: Sequence[int], meaning: dict[int, Rule], rules: Sequence[Rule]
) -> np.ndarray:
    """Turn probabilities by label into probabilities by rule.

    The share of a label that has no rule is dropped, since sharing it out would feign confidence.
    """
    columns = {rule.pk: at for at, rule in enumerate(rules)}
    merged = np.zeros((len(probabilities), len(rules)))
    for at, label in enumerate(labels):
        if label in meaning:
            merged[:, columns[meaning[label].pk]] += probabilities[:, at]
    return merged


def distinct(meaning: dict[int, Rule]) -> list[Rule]:
    return sorted(set(meaning.values()), key=lambda rule: rule.pk)


def order_of(rules: Sequence[Rule]) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices by [chosen, true] rule: whether the chosen is too short, and whether that is unknown."""
    return _order_of(tuple(tuple(getattr(rule, field) for field in TERMS) for rule in rules))


@lru_cache(maxsize=4)
def _order_of(periods: tuple[tuple[object, ...], ...]) -> tuple[np.ndarray, np.ndarray]:
    # Hundreds of rules share a few dozen periods.
    places = {period: at for at, period in enumerate(dict.fromkeys(periods))}
    rules = [Rule(**dict(zip(TERMS, period, strict=True))) for period in places]
    others = [copy(rule) for rule in rules]  # Two rules with the same terms are still two rules.
    answers = np.array([[is_shorter(rule, other) for other in others] for rule in rules], dtype=object)
    where = [places[period] for period in periods]
    answers = answers[np.ix_(where, where)]
    np.fill_diagonal(answers, False)
    return answers.astype(bool), np.equal(answers, np.array(None))
