"""The live model's suggestions, served without TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from documents.retention.modelling.labels import by_rule, current_rules, distinct, order_of
from documents.retention.models import Rule
from models_registry.models import ModelState, ModelVersion
from models_registry.text.caution import choose
from models_registry.text.model import TextModel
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


@dataclass(frozen=True)
class LiveModel:
    version: ModelVersion
    model: TextModel
    meaning: dict[int, Rule]

    def beliefs(self, texts: Sequence[str], rules: Sequence[Rule]) -> list[np.ndarray | None]:
        """Each text's probability for each of the rules, or None where the model has nothing to say."""
        if not texts:
            return []
        labels, raw = self.model.labels, self.model.probabilities(texts)
        merged = by_rule(raw, labels, self.meaning, rules)
        # No known word gives even odds. With its likeliest rule gone, a text would get any that is left.
        return [
            None if own.min() == own.max() or labels[own.argmax()] not in self.meaning else row
            for own, row in zip(raw, merged, strict=True)
        ]

    def weighty_words(self, text: str, rule: Rule) -> list[str]:
        """The words of a text that most lead the model to the rule."""
        labels = [label for label in self.model.labels if self.meaning.get(label) == rule]
        if len(labels) > 1:
            own = dict(zip(self.model.labels, self.model.probabilities([text])[0], strict=True))
            labels.sort(key=lambda label: -own[label])
        return self.model.weighty_words(text, labels[0], WORDS) if labels else []


def live_model(state: ModelState) -> LiveModel | None:
    """Load the live model.

    None if no version is live, its file cannot be used, or none of its rules is left.
    """
    if state.live is None or (model := usable(state.live)) is None:
        return None
    return LiveModel(state.live, model, meaning) if (meaning := current_rules(model.labels)) else None


def advise(
    texts: Sequence[str], *, cautious: bool | None = None, explain: bool = True
) -> list[Advice | None] | None:
    """The live model's own suggestion for each text, or None for a text that it can say nothing about.

    The whole result is None without a usable model. Finding the weighty words takes most of the time, and
    without `explain` there are none. The product itself uses `suggesting.suggest_for_texts`.
    """
    state = model_state()
    if (live := live_model(state)) is None:
        return None
    rules = distinct(live.meaning)
    shorter, cautious = order_of(rules)[0], state.cautious if cautious is None else cautious

    def advice(text: str, row: np.ndarray) -> Advice:
        at = choose(row[None], shorter, cautious)[0]
        others = [n for n in np.argsort(-row) if n != at][:ALTERNATIVES]
        alternatives = [(rules[n].pk, float(row[n])) for n in others if row[n] >= LEAST_ALTERNATIVE]
        words = live.weighty_words(text, rules[at]) if explain else []
        confidence, changed = min(float(row[at]), 1.0), bool(row[at] < row.max())
        return Advice(rules[at].pk, confidence, alternatives, words, live.version.pk, changed)

    beliefs = live.beliefs(texts, rules)
    return [None if row is None else advice(text, row) for text, row in zip(texts, beliefs, strict=True)]
