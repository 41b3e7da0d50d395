"""The live model's suggestions, served without TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from documents.retention.modelling.labels import by_rule, current_rules, distinct, order_of
from models_registry.text.caution import choose
from models_registry.versions import model_state, usable

ALTERNATIVES = 3
WORDS = 8
LEAST_ALTERNATIVE = 0.005


@dataclass(frozen=True)
class Advice:
    rule_id: int
    confidence: float
    alternatives: list[tuple[int, float]]
    words: list[str]
    model_id: int
    cautious: bool  # Caution chose a longer period than the likeliest rule's.


def advise(
    texts: Sequence[str], *, cautious: bool | None = None, explain: bool = True
) -> list[Advice | None] | None:
    """None without a usable live model, and None in place of a text that the model can say nothing about.

    Finding the weighty words takes most of the time; without `explain` there are none.
    """
    state = model_state()
    if state.live is None or (model := usable(state.live)) is None:
        return None
    labels = model.labels
    meaning = current_rules(labels)
    if not (rules := distinct(meaning)):
        return None
    if not texts:
        return []
    raw = model.probabilities(texts)
    probabilities = by_rule(raw, labels, meaning, rules)
    chosen = choose(probabilities, order_of(rules)[0], state.cautious if cautious is None else cautious)
    advice: list[Advice | None] = []
    for text, own, row, at in zip(texts, raw, probabilities, chosen, strict=True):
        # No known word gives even odds. With its likeliest rule gone, a text would get any that is left.
        if own.min() == own.max() or labels[own.argmax()] not in meaning:
            advice.append(None)
            continue
        rule = rules[at]
        label = next(labels[n] for n in np.argsort(-own) if meaning.get(labels[n]) == rule)
        others = [n for n in np.argsort(-row) if n != at][:ALTERNATIVES]
        alternatives = [(rules[n].pk, float(row[n])) for n in others if row[n] >= LEAST_ALTERNATIVE]
        words = model.weighty_words(text, label, WORDS) if explain else []
        confidence, changed = min(float(row[at]), 1.0), bool(row[at] < row.max())
        advice.append(Advice(rule.pk, confidence, alternatives, words, state.live.pk, changed))
    return advice
