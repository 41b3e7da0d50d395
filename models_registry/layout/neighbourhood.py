"""Comparing a document, feature by feature, with the nearest examples of the nearest classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.changes import Changes, compare, first_lost_sentence, is_tied
from models_registry.layout.features import CHANNEL_SHIFT, Channel
from models_registry.layout.match import Candidate
from models_registry.layout.minhash import Hashes
from models_registry.layout.outline import NO_OUTLINE, Outline

Floats = NDArray[np.float32]

CHANNEL_WEIGHTS = np.array([4, 2, 1, 2, 1, 1]) / 11
LOGO_WEIGHT, EDITION_WEIGHT = 0.15, 0.3
TIED_FROM = 0.85  # Of the best class's likeness.
SIBLING_FROM = 0.35  # Of the wording and places of the smaller class.


@dataclass(frozen=True)
class Evidence:
    """How a document departs from its best class. The arrays hold a share for each channel."""

    examples: int
    lost: Floats
    """Of the features that all the class's examples have, those that the document lacks."""
    excess: Floats
    """Of the document's features, those that no example has, beyond what is usual among the examples."""
    lost_against_rival: float
    """Of the features that tell the class from the second best, those that the document lacks."""
    rivalry: float
    """The second best class's score over the best's."""
    lost_firmly: Floats = field(default_factory=lambda: np.zeros(len(Channel), np.float32))
    """As `lost`, without the features that come and go within a sibling class."""
    lost_from_family: Floats = field(default_factory=lambda: np.zeros(len(Channel), np.float32))
    """The same for those that a sibling has too."""
    siblings: int = 0
    telling: float = np.inf
    """How many of the class's fixed features the document has and the second best class lacks."""
    changes: Changes = field(default_factory=Changes)


class Neighbourhood:
    channel_weights = CHANNEL_WEIGHTS

    def __init__(
        self,
        query: Hashes,
        classes: Mapping[int, Mapping[int, Hashes]],
        outline: Outline = NO_OUTLINE,
        outlines: Mapping[int, Outline] | None = None,
    ) -> None:
        """`classes` holds, for each label, the sorted features of each of its nearest examples."""
        self.outline = outline
        self.outlines = {
            label: [(outlines or {}).get(example, NO_OUTLINE) for example in members]
            for label, members in classes.items()
        }
        self.examples = [example for members in classes.values() for example in members]
        ends = np.cumsum([len(members) for members in classes.values()])
        self.rows = {
            label: slice(end - len(classes[label]), end) for label, end in zip(classes, ends, strict=True)
        }
        sets = [query, *(features for members in classes.values() for features in members.values())]
        self.features, table = _tabulate(sets)
        self.query, self.table = table[0], table[1:]
        # Where each feature has its 1 in `channels`, which has a row a feature and a column a channel.
        self._cells = np.arange(len(self.features)) * len(Channel) + (self.features >> CHANNEL_SHIFT)
        self.channels = self._by_channel(1)
        self.held = {label: self.table[rows].max(axis=0) for label, rows in self.rows.items()}
        """For each class, the features that any of its examples has."""

        # What many classes share says little about which of them this is.
        holders = sum(self.held.values())
        self.scores = self._similarities(np.minimum(holders, 1) / np.maximum(holders, 1) ** 2)
        # How many features of each channel the document has, and each example.
        self.query_sizes, self.sizes = self.query @ self.channels, self.table @ self.channels
        common = self.table @ self._by_channel(self.query)
        self.jaccard = common / (self.sizes + self.query_sizes - common)
        self.likeness = self.jaccard @ self.channel_weights
        marks = self._shared_marks()
        self.ranking = sorted(
            self.rows, key=lambda label: -self.scores[self.rows[label]].max() - marks[label]
        )

    def candidate(self, label: int) -> Candidate:
        rows = self.rows[label]
        row = rows.start + int(self.likeness[rows].argmax())
        return Candidate(label, self.examples[row], float(self.likeness[row]))

    def twins(self) -> list[int]:
        """The classes with an example that has exactly the document's features, codes and other pages."""
        same = (self.jaccard == 1).all(axis=1).tolist()
        return [
            label
            for label in self.ranking
            if any(
                equal and outline.identity == self.outline.identity
                for equal, outline in zip(same[self.rows[label]], self.outlines[label], strict=True)
            )
        ]

    def shared_wording(self, label: int) -> float:
        """The Jaccard similarity of the wording alone, to the class's nearest example."""
        return float(self.jaccard[self.rows[label], Channel.WORDING].max())

    def evidence(self) -> Evidence:
        rows = self.rows[self.ranking[0]]
        best = self.table[rows]
        counts = best.sum(axis=0)
        fixed = counts == len(best)
        new = ((counts == 0) * self.query) @ self.channels / self.query_sizes
        usual = ((best * (counts == 1)) @ self.channels / self.sizes[rows]).mean(axis=0)
        excess = np.maximum(0, new - usual) if len(best) > 1 else new
        siblings, firm = self._siblings, self._firm
        in_family = np.any([self.held[label] for label in siblings], axis=0)
        alone = Evidence(
            len(best),
            self._lacked(fixed),
            excess,
            lost_against_rival=0.0,
            rivalry=0.0,
            lost_firmly=self._lacked(firm),
            lost_from_family=self._lacked(firm & in_family),
            siblings=len(siblings),
            changes=compare(
                self.outline, self.outlines[self.ranking[0]], [self.outlines[label] for label in siblings]
            ),
        )
        if len(self.ranking) == 1:
            return alone
        first, second = (self.rows[label] for label in self.ranking[:2])
        telling = (counts / len(best)) ** 4 * (self.held[self.ranking[1]] == 0)
        lost_against_rival = 1 - (telling @ self.query + 0.5) / (telling.sum() + 1)
        rivalry = self.scores[second].max() / max(self.scores[first].max(), 1e-9)
        return replace(
            alone,
            lost_against_rival=float(lost_against_rival),
            rivalry=float(rivalry),
            telling=float((telling == 1) @ self.query),
        )

    def deviation(self) -> int | None:
        """A number that tends to be equal for documents that lack the same fixed lines of the best class."""
        siblings = [self.outlines[label] for label in self._siblings]
        return first_lost_sentence(self.outline, self.outlines[self.ranking[0]], siblings)

    def is_tied(self) -> bool:
        """Whether a sibling fits the document as well as the best class does."""
        best = self.ranking[0]
        least = TIED_FROM * self.likeness[self.rows[best]].max()
        near = (label for label in self._siblings if self.likeness[self.rows[label]].max() >= least)
        return any(is_tied(self.outline, self.outlines[best], self.outlines[label]) for label in near)

    def usual_loss(self) -> float:
        """The share of its wording that an example of a sibling class typically has to itself."""
        wording, losses = self.channels[:, Channel.WORDING], []
        for members in (self.table[self.rows[label]] for label in self._siblings):
            if len(members) > 1:
                losses.append(1 - (members[0] * members[1]) @ wording / (members[0] @ wording))
        return float(max(losses, default=0))

    def _lacked(self, features: NDArray[np.bool_]) -> Floats:
        return (features * (1 - self.query)) @ self.channels / np.maximum(features @ self.channels, 1)

    @cached_property
    def _firm(self) -> NDArray[np.bool_]:
        """The features that all the best class's examples have, and that vary within no sibling."""
        firm = self.table[self.rows[self.ranking[0]]].min(axis=0) > 0
        for label in self._siblings:
            firm &= self.table[self.rows[label]].min(axis=0) == self.held[label]
        return firm

    @cached_property
    def _siblings(self) -> list[int]:
        """The other classes that are of the same make as the best."""
        compared = self.channels[:, Channel.WORDING] + self.channels[:, Channel.PLACES]
        best, *others = (self.held[label] * compared for label in self.ranking)
        return [
            label
            for label, other in zip(self.ranking[1:], others, strict=True)
            if other @ best > SIBLING_FROM * min(other.sum(), best.sum())
        ]

    def _shared_marks(self) -> dict[int, float]:
        """What each class gains by having the document's logos and edition codes, which few others have."""
        gains = dict.fromkeys(self.rows, 0.0)
        for kind, weight in (("logos", LOGO_WEIGHT), ("editions", EDITION_WEIGHT)):
            marks = getattr(self.outline, kind)
            holders = [
                [
                    label
                    for label, ones in self.outlines.items()
                    if any(mark in getattr(o, kind) for o in ones)
                ]
                for mark in marks
            ]
            for label in gains:
                gains[label] += weight * max((1 / len(h) for h in holders if label in h), default=0)
        return gains

    def _similarities(self, weights: Floats) -> Floats:
        """Each example's weighted Jaccard similarity to the document, averaged over the channels."""
        weighted = self._by_channel(weights)
        common = self.table @ self._by_channel(weights * self.query)
        union = self.table @ weighted + self.query @ weighted - common
        return (common / union) @ self.channel_weights

    def _by_channel(self, values: Floats | int) -> Floats:
        """A row for each feature, with its value in the column of its channel."""
        spread = np.zeros(len(self.features) * len(Channel), np.float32)
        spread[self._cells] = values
        return spread.reshape(-1, len(Channel))


def _tabulate(sets: Sequence[Hashes]) -> tuple[NDArray[np.int64], Floats]:
    """All the features, sorted, and for each set a row with a 1 under those that it has."""
    # Sorting each feature together with its row is several times quicker than `np.unique` with its inverse.
    pairs = np.concatenate(sets, dtype=np.int64) << 16
    pairs |= np.repeat(np.arange(len(sets)), [len(features) for features in sets])
    pairs.sort()
    features, is_first = pairs >> 16, np.ones(len(pairs), bool)
    is_first[1:] = features[1:] != features[:-1]
    columns = np.cumsum(is_first) - 1
    table = np.zeros((len(sets), columns[-1] + 1), np.float32)
    table.ravel()[(pairs & 0xFFFF) * table.shape[1] + columns] = 1
    return features.compress(is_first), table
