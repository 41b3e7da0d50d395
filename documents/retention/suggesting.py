"""Suggesting a rule for a text, from the live model, decided records and the schedule's wording.

Only workers and commands import this module, because SciPy is large.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from documents.retention.modelling.labels import order_of
from documents.retention.modelling.serving import LEAST_ALTERNATIVE, WORDS
from documents.retention.models import Rule, Source
from documents.retention.ordering import length_of
from documents.retention.suggestions.knowledge import Knowledge, current_knowledge
from models_registry.text.opinions import Opinion
from models_registry.text.vectors import vectorise

ALTERNATIVES = 4
USUAL_RULES = 20


@dataclass(frozen=True)
class Suggestion:
    """The rule suggested for a text, and why.

    `confidence` is a probability, or None if the suggestion comes from the schedule's wording.
    """

    rule: Rule | None  # None only when the schedule has no usable rule.
    source: str = ""
    confidence: float | None = None
    alternatives: Sequence[tuple[int, float | None]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    model_id: int | None = None
    cautious: bool = False
    unfamiliar: bool = False  # The text is unlike anything decided.
    agreeing: Sequence[str] = ()  # The other sources that would give the same rule.


def suggest_for_texts(
    texts: Sequence[str],
    *,
    cautious: bool | None = None,
    explain: bool = True,
    templates: Sequence[int | None] = (),
    known: Knowledge | None = None,
) -> list[Suggestion]:
    """One suggestion for each redacted text. `templates` has the template of each text's document."""
    known = known or current_knowledge()
    if not (known.rules and texts):
        return [Suggestion(None, unfamiliar=True) for _text in texts]
    beliefs = known.live.beliefs(texts, known.rules) if known.live else [None] * len(texts)
    precedents = known.precedents(templates)
    opinions = known.adviser.opinions(texts, beliefs, [precedents[template] for template in templates])
    cautious = known.cautious if cautious is None else cautious
    in_use = [known.rules[at] for at in known.adviser.known]
    choices = known.adviser.choices(opinions, order_of(in_use)[0] if in_use else np.zeros((0, 0)), cautious)
    found = [_suggestion(known, *pair) for pair in zip(opinions, choices, strict=True)]
    if not explain:
        return found
    return [replace(one, words=words_for(known, text, one)) for text, one in zip(texts, found, strict=True)]


def words_for(known: Knowledge, text: str, found: Suggestion) -> list[str]:
    """The text's words that weighed most with the suggestion's source."""
    if found.rule is None or found.source == Source.FALLBACK:
        return []
    if found.source == Source.MODEL and known.live:
        return known.live.weighty_words(text, found.rule)
    label = known.places[found.rule.pk]
    if found.source == Source.SCOPE_NOTES:
        return known.adviser.wording.matching_words(text, label, WORDS)
    return known.adviser.memory.shared_words(text, vectorise([text]), label, WORDS)


def _suggestion(known: Knowledge, opinion: Opinion, chosen: int) -> Suggestion:
    chances = opinion.probabilities
    if not chances.any():
        return Suggestion(_safest(known), Source.FALLBACK, unfamiliar=True)
    source, *agreeing = opinion.sources(chosen)
    worded, cautious = source == Source.SCOPE_NOTES, bool(chances[chosen] < chances.max())
    others = [
        at for at in np.argsort(-chances, kind="stable")[: ALTERNATIVES + 1] if at != chosen and chances[at]
    ]
    alternatives = [
        (known.rules[at].pk, None if worded else float(chances[at]))
        for at in others[:ALTERNATIVES]
        if worded or opinion.unfamiliar or chances[at] >= LEAST_ALTERNATIVE
    ]
    return Suggestion(
        known.rules[chosen],
        Source(source),
        None if worded else min(float(chances[chosen]), 1.0),
        alternatives,
        model_id=known.live.version.pk if known.live and Source.MODEL in (source, *agreeing) else None,
        cautious=cautious,
        unfamiliar=opinion.unfamiliar,
        agreeing=[] if cautious else agreeing,
    )


def _safest(known: Knowledge) -> Rule:
    """The rule to suggest when nothing fits: the longest of the most used.

    While no rule is in use, it is the longest of the first edition.
    """
    counts = known.adviser.memory.counts
    used = [known.rules[at] for at in np.argsort(-counts, kind="stable")[:USUAL_RULES] if counts[at]]
    first = min(rule.edition_id for rule in known.rules)
    return max(used or [rule for rule in known.rules if rule.edition_id == first], key=length_of)
