"""Blending a model, the labelled texts, a template's decisions and the schedule's wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, pairwise, takewhile
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from models_registry.text.caution import choose
from models_registry.text.memory import TWIN_FROM, Memory, Recall
from models_registry.text.newcomers import Newcomers
from models_registry.text.vectors import vectorise
from models_registry.text.wording import Wording

MODEL, SIMILAR, TEMPLATE, WORDING = "model", "similar", "template", "scope_notes"

MODEL_MAY_ERR = 0.001  # Shared among the labels, so that none is beyond the reach of later decisions.
VOTE_SCALE = 3.7  # Plus the logarithm of the number of labels, which each take some probability.
CLAIM_SCALE, CLAIM_AT_MOST = 6, 2  # In log odds: a claim alone never gives more than 88%.
# Texts of a rule that nobody has decided on lie farther from their neighbours, and get lower odds.
DISTANCE_SCALE, NEAR_FROM, NEAR_WHILE_NEW, STRANGERS_NEARBY = 18, 1.2, 10, 0.15
AMPLE_TEXTS = 9_000  # In a smaller history all neighbours are farther, which a model's odds make up for.
# Among near copies, such as a template's documents, a text must be nearer to count as one of them.
USUAL_LIKENESS, COPIES_LEEWAY = 0.6, 0.15
# Far strangers begin at a share of the usual likeness, and sooner while many labels have a single text.
FAR_SHARE, FAR_WHILE_NEW, FAR_SOFTNESS = 0.47, 0.3, 0.03
WORDING_SCALE, WORDING_AT_MOST = 1.3, 0.6
WORDING_COVERS = 0.6  # A rule that has fewer of a text's words is a weaker guess, though no other has more.
AT_ONCE, PRECEDENTS = 100, 12


@dataclass(frozen=True)
class Precedent:
    """A decision on another document of the same template."""

    label: int
    corrected: bool


class Newest(NamedTuple):
    """The label that a person last gave to such a document, and the probability that it must get."""

    label: int
    say: float  # More than half, so that it wins.
    binds: bool


@dataclass(frozen=True)
class Opinion:
    probabilities: np.ndarray  # One for each label. What they lack of 1 is the chance of none of them.
    favourites: dict[str, int]  # The label that each source would give alone, the most direct source first.
    unfamiliar: bool  # The text is unlike anything decided.
    binding: bool = False  # The likeliest label is a person's newest word on such a document.

    def sources(self, label: int) -> list[str]:
        """The sources that favour the label or, if none does alone, those behind the likeliest label."""
        for wanted in (label, self.probabilities.argmax()):
            if found := [source for source, favourite in self.favourites.items() if favourite == wanted]:
                return found
        return list(self.favourites)[:1]


@dataclass(frozen=True, eq=False)
class Adviser:
    memory: Memory
    wording: Wording
    modelled: np.ndarray | bool = False  # Whether the model has learned each label.

    @cached_property
    def known(self) -> np.ndarray:
        """The labels that have texts, or that the model has learned."""
        return np.flatnonzero(self.memory.counts + self.modelled)

    @cached_property
    def newcomers(self) -> Newcomers:
        return Newcomers(self.memory)

    def opinions(
        self,
        texts: Sequence[str],
        beliefs: Sequence[np.ndarray | None],
        precedents: Sequence[Sequence[Precedent]] = (),
    ) -> list[Opinion]:
        """An opinion on each text.

        For each, `beliefs` has a model's probabilities, and `precedents` its template's decisions, newest
        first.
        """
        opinions = []
        for start in range(0, len(texts), AT_ONCE):
            vectors = vectorise(texts[start : start + AT_ONCE])
            recalls = self.memory.recall(vectors)
            claims = self.newcomers.claims(vectors, np.array([recall.votes for recall in recalls]))
            for at, recall, claimed in zip(count(start), recalls, claims):
                learned = _learned(beliefs[at], recall, claimed, self.memory)
                worded = _worded(self.wording, texts[at], self.memory.size)
                opinion = _blend(beliefs[at], learned, worded, recall, self.memory)
                opinion = _following(opinion, SIMILAR, _twin(recall))
                opinions.append(
                    _following(opinion, TEMPLATE, _template(precedents[at] if precedents else ()))
                )
        return opinions

    def choices(self, opinions: Sequence[Opinion], shorter: np.ndarray, cautious: bool) -> list[int]:
        """Choose a label for each opinion.

        `shorter` compares the `known` labels, among which caution chooses. Caution leaves a guess alone, and
        overrules no person.
        """
        chosen = np.array([opinion.probabilities.argmax() for opinion in opinions], int)
        free = np.array([not (one.unfamiliar or one.binding) for one in opinions], bool)
        if cautious and (free := free & np.isin(chosen, self.known)).any():
            probabilities = np.array([one.probabilities[self.known] for one in compress(opinions, free)])
            chosen[free] = self.known[choose(probabilities, shorter, cautious)]
        return chosen.tolist()


def _blend(
    model: np.ndarray | None, learned: np.ndarray, worded: np.ndarray, recall: Recall, memory: Memory
) -> Opinion:
    """Mix what was learned with the schedule's wording, which counts as far as the text is unfamiliar."""
    near, far = _doubts(learned, recall, memory, model is not None)
    familiar = (1 - near) * (1 - far) * learned
    strange = (1 - familiar.sum()) * worded
    said = {MODEL: model, SIMILAR: recall.votes, WORDING: worded}
    if model is None or learned.argmax() != model.argmax():
        said[SIMILAR] = learned
    best = (familiar + strange).argmax()
    if guessed := strange[best] > familiar[best]:
        said = {WORDING: worded} | said
    favourites = {source: int(one.argmax()) for source, one in said.items() if one is not None and one.any()}
    return Opinion(familiar + strange, favourites, bool(far > 0.5 or guessed))


def _following(opinion: Opinion, source: str, newest: Newest | None) -> Opinion:
    """Make a person's newest decision on such a document the likeliest label, with at least its `say`."""
    if newest is None:
        return opinion
    probabilities, own = opinion.probabilities, {source: newest.label}
    agrees = newest.label == probabilities.argmax()
    if probabilities[newest.label] < newest.say:
        probabilities = probabilities * (1 - newest.say) / (1 - probabilities[newest.label])
        probabilities[newest.label] = newest.say
    leading = {} if agrees and not opinion.unfamiliar else own
    binding = newest.binds or (agrees and opinion.binding)
    return Opinion(probabilities, leading | opinion.favourites | own, False, bool(binding))


def _learned(
    model: np.ndarray | None, recall: Recall, claims: dict[int, float], memory: Memory
) -> np.ndarray:
    """Each label's probability from the model and the neighbours' vote.

    The vote counts as far as the neighbours are newer than the model.
    """
    if model is None and not recall.votes.any():
        return np.zeros(memory.size)
    known = np.flatnonzero(memory.counts + (0 if model is None else model))
    votes = np.append(recall.votes[known], 0)  # The last place is for any other label.
    scores = (VOTE_SCALE + np.log(len(votes))) * votes
    if model is not None:
        believed = np.append(model[known], max(0, 1 - model.sum())) + MODEL_MAY_ERR / len(votes)
        scores = (1 - recall.freshness**0.5) * np.log(believed) + recall.freshness**0.5 * scores
    lead = scores.max()
    for label, claim in claims.items():
        at = np.searchsorted(known, label)
        if scores[at] < lead:
            scores[at] = max(scores[at], lead + min(CLAIM_SCALE * claim, CLAIM_AT_MOST))
    learned = np.zeros(memory.size)
    learned[known] = softmax(scores)[:-1]
    return learned


def _doubts(learned: np.ndarray, recall: Recall, memory: Memory, calibrated: bool) -> tuple[float, float]:
    """Two chances that the text belongs to a rule with no text yet: one akin to a known rule, and one not."""
    usual, best = max(recall.usual - COPIES_LEEWAY, USUAL_LIKENESS), learned.argmax()
    odds = logit(np.clip(learned[best], 1e-6, 1 - 1e-6))
    familiarity = odds + DISTANCE_SCALE * (recall.nearest[best] - usual)
    if calibrated:
        familiarity += min(max(np.log(AMPLE_TEXTS / max(memory.counts.sum(), 1)), 0), 1)
    # As Good and Turing saw, labels met once show how often the next is new.
    lone = np.count_nonzero(memory.counts == 1) / max(memory.counts.sum(), 1)
    far = expit((FAR_SHARE * usual + FAR_WHILE_NEW * lone - recall.nearest.max()) / FAR_SOFTNESS)
    near = min(STRANGERS_NEARBY + lone, 0.7) * expit(2 * (NEAR_FROM + NEAR_WHILE_NEW * lone - familiarity))
    return near, far if learned.any() else 1.0


def _worded(wording: Wording, text: str, size: int) -> np.ndarray:
    """Each label's probability from the schedule's wording alone."""
    worded, scores = np.zeros(size), wording.scores(text)
    if (matched := scores[np.isfinite(scores)]).size:
        worded[wording.labels] = WORDING_AT_MOST * softmax(WORDING_SCALE * scores / max(matched.std(), 1))
        worded *= min(1, wording.coverage(text, int(worded.argmax())) / WORDING_COVERS) ** 2
    return worded


def _twin(recall: Recall) -> Newest | None:
    return Newest(recall.twin[0], 0.6 + 1.25 * (recall.twin[1] - TWIN_FROM), True) if recall.twin else None


def _template(precedents: Sequence[Precedent]) -> Newest | None:
    """What the decisions on a template's other documents say. None if they keep changing their rule."""
    precedents = precedents[:PRECEDENTS]
    changes = sum(one.label != other.label for one, other in pairwise(precedents))
    if not precedents or changes > max(1, len(precedents) // 5):
        return None
    run = list(takewhile(lambda one: one.label == precedents[0].label, precedents))
    say = (len(run) + 1) / (len(run) + 2) * (0.9 if changes else 1)
    return Newest(run[0].label, say, any(one.corrected for one in run))
