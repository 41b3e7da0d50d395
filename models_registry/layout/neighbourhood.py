"""Comparing a document, feature by feature, with the nearest examples of the nearest classes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.features import CHANNEL_SHIFT, Channel
from models_registry.layout.match import Candidate
from models_registry.layout.minhash import Hashes

Floats = NDArray[np.float32]

CHANNEL_WEIGHTS = np.array([4, 2, 1, 2, 1, 1]) / 11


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


class Neighbourhood:
    channel_weights = CHANNEL_WEIGHTS

    def __init__(self, query: Hashes, classes: Mapping[int, Mapping[int, Hashes]]) -> None:
        """`classes` holds, for each label, the sorted features of each of its nearest examples."""
        self.examples = [example for members in classes.values() for example in members]
        ends = np.cumsum([len(members) for members in classes.values()])
        self.rows = {
            label: slice(end - len(classes[label]), end) for label, end in zip(classes, ends, strict=True)
        }
        sets = [query, *(features for members in classes.values() for features in members.values())]
        self.features, columns = np.unique(np.concatenate(sets), return_inverse=True)
        table = np.zeros((len(sets), len(self.features)), np.float32)
        table[np.repeat(np.arange(len(sets)), [len(features) for features in sets]), columns] = 1
        self.query, self.table = table[0], table[1:]
        self.channels = (self.features[:, None] >> CHANNEL_SHIFT == np.arange(len(Channel))).astype(
            np.float32
        )

        # What many classes share says little about which of them this is.
        holders = sum(self.table[rows].max(axis=0) for rows in self.rows.values())
        self.scores = self._similarities(np.where(holders > 0, 1 / np.maximum(holders, 1) ** 2, 0))
        self.likeness = self._similarities(np.ones_like(self.query))
        self.ranking = sorted(self.rows, key=lambda label: -self.scores[self.rows[label]].max())

    def candidate(self, label: int) -> Candidate:
        rows = self.rows[label]
        row = rows.start + int(self.likeness[rows].argmax())
        return Candidate(label, self.examples[row], float(self.likeness[row]))

    def twins(self) -> list[int]:
        """The classes with an example that has exactly the document's features."""
        return [
            label for label in self.ranking if (self.table[self.rows[label]] == self.query).all(axis=1).any()
        ]

    def shared_wording(self, label: int) -> float:
        """The Jaccard similarity of the wording alone, to the class's nearest example."""
        members, wording = self.table[self.rows[label]], self.channels[:, Channel.WORDING]
        common = members @ (wording * self.query)
        return float((common / (members @ wording + self.query @ wording - common)).max())

    def evidence(self) -> Evidence:
        best = self.table[self.rows[self.ranking[0]]]
        counts = best.sum(axis=0)
        fixed = counts == len(best)
        lost = (fixed * (1 - self.query)) @ self.channels / np.maximum(fixed @ self.channels, 1)
        new = ((counts == 0) * self.query) @ self.channels / (self.query @ self.channels)
        usual = ((best * (counts == 1)) @ self.channels / (best @ self.channels)).mean(axis=0)
        excess = np.maximum(0, new - usual) if len(best) > 1 else new
        if len(self.ranking) == 1:
            return Evidence(len(best), lost, excess, 0.0, 0.0)
        first, second = (self.rows[label] for label in self.ranking[:2])
        telling = (counts / len(best)) ** 4 * (self.table[second].max(axis=0) == 0)
        lost_against_rival = 1 - (telling @ self.query + 0.5) / (telling.sum() + 1)
        rivalry = self.scores[second].max() / max(self.scores[first].max(), 1e-9)
        return Evidence(len(best), lost, excess, float(lost_against_rival), float(rivalry))

    def deviation(self) -> int | None:
        """The least hash of the fixed wording that the document lacks: a one-value MinHash of that loss."""
        fixed = self.table[self.rows[self.ranking[0]]].min(axis=0)
        lost = self.features[fixed * (1 - self.query) * self.channels[:, Channel.WORDING] > 0]
        return int(lost[0]) if len(lost) else None

    def _similarities(self, weights: Floats) -> Floats:
        """Each example's weighted Jaccard similarity to the document, averaged over the channels."""
        weighted = self.channels * weights[:, None].astype(np.float32)
        common = self.table @ (weighted * self.query[:, None])
        union = self.table @ weighted + self.query @ weighted - common
        return (common / union) @ self.channel_weights
