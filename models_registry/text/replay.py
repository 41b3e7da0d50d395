"""Replaying a history as an archivist would meet it: each text gets a suggestion, and is then learned."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from models_registry.text.memory import Memory
from models_registry.text.model import TextModel
from models_registry.text.opinions import PRECEDENTS, Adviser, Precedent
from models_registry.text.vectors import vectorise
from models_registry.text.wording import Wording

SURE_FROM = 0.9
NEWEST_FROM = 0.7


class Outcome(NamedTuple):
    right: bool
    too_short: bool
    sure: bool
    unfamiliar: bool


class Trained(NamedTuple):
    model: TextModel
    texts: int  # How many had been decided when its training began.


@dataclass(frozen=True)
class History:
    """Texts in the order of their decisions, with their true labels.

    Labels are numbers below the size of `shorter`, which says whether one is too short for another.
    """

    texts: Sequence[str]
    labels: np.ndarray
    shorter: np.ndarray
    templates: Sequence[int | None] = ()
    wording: Wording = field(default_factory=lambda: Wording([]))


def replay(
    history: History,
    live: Callable[[Sequence[Outcome]], Trained | None],
    *,
    cautious: bool,
    together: Callable[[int], int] = lambda _decided: 1,
) -> list[Outcome]:
    """Suggest a label for each text from those before it, and return how each suggestion did.

    `live` gives the model that serves after the outcomes so far. `together` says how many texts get their
    suggestions before any of them is decided.
    """
    vectors, size = vectorise(history.texts), len(history.shorter)
    templates = history.templates or [None] * len(history.texts)
    precedents: dict[int | None, list[Precedent]] = defaultdict(list)
    outcomes: list[Outcome] = []
    while (done := len(outcomes)) < len(history.texts):
        trained, turn = live(outcomes), slice(done, done + together(done))
        texts, labels = history.texts[turn], history.labels[:done]
        beliefs: list[np.ndarray | None] = [None] * len(texts)
        modelled = np.zeros(size, bool)
        if trained:
            modelled[trained.model.labels] = True
            beliefs = [_spread(row, modelled) for row in trained.model.probabilities(texts)]
        fresh = (np.arange(done) >= (trained.texts if trained else 0)) | ~modelled[labels]
        memory = Memory(vectors[:done], labels, fresh, np.ones(done, bool), size)
        adviser = Adviser(memory, history.wording, modelled)
        opinions = adviser.opinions(texts, beliefs, [precedents[one] for one in templates[turn]])
        choices = adviser.choices(opinions, history.shorter[np.ix_(adviser.known, adviser.known)], cautious)
        for opinion, chosen, true, template in zip(
            opinions, choices, history.labels[turn].tolist(), templates[turn], strict=True
        ):
            chance = float(opinion.probabilities[chosen])
            right, short = chosen == true and chance > 0, bool(history.shorter[chosen, true]) and chance > 0
            outcomes.append(Outcome(right, short, chance >= SURE_FROM, opinion.unfamiliar))
            if template is not None:
                precedents[template] = [Precedent(true, not right), *precedents[template]][:PRECEDENTS]
    return outcomes


def tally(outcomes: Sequence[Outcome]) -> dict[str, int]:
    return {
        "texts": len(outcomes),
        **{name: sum(getattr(one, name) for one in outcomes) for name in Outcome._fields},
        "sure_and_wrong": sum(one.sure and not one.right for one in outcomes),
    }


def _spread(row: np.ndarray, modelled: np.ndarray) -> np.ndarray | None:
    """Spread a model's probabilities over all labels. None for even odds: it knows none of the words."""
    belief = np.zeros(len(modelled))
    belief[modelled] = row
    return None if row.min() == row.max() else belief
