"""Method A as published: 3-word shingles of a 6,000-byte summary, 20 hashes, and one nearest neighbour."""

from collections import Counter

import jellyfish
import numpy as np

from core.redacted import Summary
from models_registry.layout.match import (
    FEWEST_WORDS,
    Candidate,
    Caution,
    FetchDetails,
    Fingerprint,
    Match,
    Verdict,
    distinct_words,
)
from models_registry.layout.minhash import Hashes, checksums, minhash, shingles

SUMMARY_BYTES = 6000
# The paper always answers. These shares of equal values add a point at which to ask.
ACCEPT_FROM = {Caution.BOLD: 0.5, Caution.RELAXED: 0.6, Caution.BALANCED: 0.7, Caution.STRICT: 0.9}
UNKNOWN_BELOW = 0.15


def published_summary(summary: Summary) -> str:
    """Metadata, then each image's order, size and place, then the start of the text."""
    parts = [f"{key} {value}" for key, value in summary.metadata]
    for order, picture in enumerate(summary.pictures, 1):
        box = " ".join(str(round(edge)) for edge in picture.box)
        parts.append(f"image {order} {picture.width}x{picture.height} {box}")
    text = " ".join(" ".join([*parts, summary.own().text]).split())
    return text.encode()[:SUMMARY_BYTES].decode(errors="ignore")


class PublishedMatcher:
    def __init__(self, fetch_details: FetchDetails, hashes: int = 20, seed: int = 1) -> None:
        self.fetch_details = fetch_details
        self.hashes = hashes
        self.seed = seed
        self.examples: list[int] = []
        self.labels: list[int] = []
        self.signatures = np.empty((64, hashes), np.uint32)

    def fingerprint(self, summary: Summary) -> Fingerprint:
        text = published_summary(summary)
        signature = minhash(checksums(shingles(text.split(), 3)), self.hashes, self.seed)
        return Fingerprint(signature, text.encode(), distinct_words(summary), summary.scanned)

    def add(self, example: int, label: int, signature: Hashes) -> None:
        if len(self.examples) == len(self.signatures):
            self.signatures = np.concatenate([self.signatures, np.empty_like(self.signatures)])
        self.signatures[len(self.examples)] = signature
        self.examples.append(example)
        self.labels.append(label)

    def match(self, query: Fingerprint, caution: Caution = Caution.BALANCED) -> Match:
        if not self.examples:
            return Match(Verdict.EMPTY_BASE)
        shared = (self.signatures[: len(self.examples)] == query.signature).sum(axis=1)
        if not shared.any():
            return Match(Verdict.NO_MATCH)
        tied = np.flatnonzero(shared == shared.max()).tolist()
        twins = self._twins(query, tied) if shared.max() == self.hashes else []
        rows: dict[int, int] = {}  # The best row of each class, the winner first.
        for row in [self._break_tie(query, twins or tied), *np.argsort(-shared, kind="stable").tolist()]:
            if len(rows) == 3 or not shared[row]:
                break
            rows.setdefault(self.labels[row], row)
        candidates = tuple(
            Candidate(label, self.examples[row], float(shared[row] / self.hashes))
            for label, row in rows.items()
        )
        similarity = candidates[0].similarity
        rivals = len({self.labels[row] for row in twins or tied})
        if similarity < UNKNOWN_BELOW:
            verdict = Verdict.NO_MATCH
        elif query.words < FEWEST_WORDS:
            verdict = Verdict.TOO_LITTLE_TEXT
        elif rivals > 1:
            verdict = Verdict.CONFLICTING_LABELS if twins else Verdict.CLOSE_CLASSES
        elif query.scanned:  # This method's thresholds were not measured for scans.
            verdict = Verdict.WEAK_MATCH
        else:
            verdict = Verdict.MATCHED if similarity >= ACCEPT_FROM[caution] else Verdict.WEAK_MATCH
        return Match(verdict, similarity / rivals, candidates)

    def match_summary(self, summary: Summary, caution: Caution = Caution.BALANCED) -> Match:
        return self.match(self.fingerprint(summary), caution)

    def _twins(self, query: Fingerprint, rows: list[int]) -> list[int]:
        """Examples with the very same summary: a known document is always given its own class."""
        if len({self.labels[row] for row in rows}) == 1:
            return []
        details = self.fetch_details([self.examples[row] for row in rows])
        return [row for row in rows if details.get(self.examples[row]) == query.detail]

    def _break_tie(self, query: Fingerprint, tied: list[int]) -> int:
        """The class with most tied examples; then Jaro similarity against one example of each class."""
        votes = Counter(self.labels[row] for row in tied)
        most = max(votes.values())
        rows = list({self.labels[row]: row for row in tied if votes[self.labels[row]] == most}.values())
        if len(rows) == 1:
            return rows[0]
        details = self.fetch_details([self.examples[row] for row in rows])
        text = query.detail.decode()
        return max(
            rows,
            key=lambda row: jellyfish.jaro_similarity(text, details.get(self.examples[row], b"").decode()),
        )
