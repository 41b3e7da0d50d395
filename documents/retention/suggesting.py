"""Suggesting a rule for a text, from the best source there is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from django.db.models import Count

from documents.retention.likeness import Lookalikes, Ranking
from documents.retention.modelling.serving import advise
from documents.retention.models import Rule, Source
from documents.retention.ordering import length_of
from documents.retention.schedule.rules import usable_rules
from models_registry.models import TrainingText

NEWEST_TEXTS = 3000
NEIGHBOURS = 10
SIMILAR_FROM = 0.2
ALTERNATIVES = 4


@dataclass(frozen=True)
class Suggestion:
    """`confidence` is a probability from the model, and a share of the votes from similar records."""

    rule: Rule | None  # None only when the schedule has no usable rule.
    source: str = ""
    confidence: float | None = None
    alternatives: Sequence[tuple[int, float | None]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    model_id: int | None = None
    cautious: bool = False


def suggest_for_texts(
    texts: Sequence[str], *, cautious: bool | None = None, explain: bool = True
) -> list[Suggestion]:
    """One suggestion for each redacted text."""
    first_day = _FirstDay()
    suggestions = []
    for text, advice in zip(
        texts, advise(texts, cautious=cautious, explain=explain) or [None] * len(texts), strict=True
    ):
        if advice and (rule := first_day.rules.get(advice.rule_id)):
            details = (
                list(advice.alternatives)[:ALTERNATIVES],
                advice.words,
                advice.model_id,
                advice.cautious,
            )
            suggestions.append(Suggestion(rule, Source.MODEL, advice.confidence, *details))
        else:
            suggestions.append(first_day.suggest(text))
    return suggestions


class _FirstDay:
    """Similar confirmed records, then the schedule's own wording, then a safe period."""

    def __init__(self) -> None:
        self.rules = {rule.pk: rule for rule in usable_rules()}

    def suggest(self, text: str) -> Suggestion:
        similar = self.records.rank(text, NEIGHBOURS)
        worded = self.scope_notes.rank(text, ALTERNATIVES + 1)
        if similar and (similar.likeness >= SIMILAR_FROM or not worded):
            # One vote out of one is no certainty: how alike the nearest record is bounds the share.
            votes = [(label, share * similar.likeness**0.5) for label, share in similar.labels]
            return self._from(Source.SIMILAR, [*votes, *_unscored(worded)], similar.words)
        if worded:
            return self._from(Source.SCOPE_NOTES, [*_unscored(worded), *_unscored(similar)], worded.words)
        return Suggestion(self.safest, Source.FALLBACK if self.safest else "")

    @cached_property
    def records(self) -> Lookalikes:
        newest = TrainingText.objects.filter(label__in=usable_rules().values("pk")).order_by("-pk")
        return _lookalikes(tuple(newest.values_list("label", "text")[:NEWEST_TEXTS]))

    @cached_property
    def scope_notes(self) -> Lookalikes:
        """A bare period such as "5 anos" describes no subject, so it is left out."""
        described = (rule for rule in self.rules.values() if rule.scope_note or rule.subject != rule.code)
        return _lookalikes(tuple((r.pk, f"{r.subject} {r.full_path} {r.scope_note}") for r in described))

    @cached_property
    def safest(self) -> Rule | None:
        """The longest of the rules most used, or of the first edition's while none is."""
        counts = TrainingText.objects.values("label").annotate(uses=Count("pk")).order_by("-uses")[:20]
        used = [self.rules[row["label"]] for row in counts if row["label"] in self.rules]
        first = min((rule.edition_id for rule in self.rules.values()), default=None)
        return max(
            used or [r for r in self.rules.values() if r.edition_id == first], key=length_of, default=None
        )

    def _from(self, source: Source, ranked: list[tuple[int, float | None]], words: list[str]) -> Suggestion:
        distinct: dict[int, float | None] = {}
        for label, share in ranked:
            distinct.setdefault(label, share)
        (best, confidence), *others = distinct.items()
        return Suggestion(self.rules[best], source, confidence, others[:ALTERNATIVES], words)


@lru_cache(maxsize=2)
def _lookalikes(labelled: tuple[tuple[int, str], ...]) -> Lookalikes:
    return Lookalikes(labelled)


def _unscored(ranking: Ranking | None) -> list[tuple[int, float | None]]:
    return [(label, None) for label, _ in ranking.labels] if ranking else []
