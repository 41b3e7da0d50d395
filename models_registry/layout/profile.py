"""The default matcher: MinHash finds the neighbours, and their features decide."""

import zlib
from dataclasses import replace

import numpy as np

from core.redacted import Summary
from models_registry.layout.confidence import confidence
from models_registry.layout.features import CHANNEL_SHIFT, SCAN_MARK, Channel, describe, hashed
from models_registry.layout.index import SignatureIndex
from models_registry.layout.match import (
    FEWEST_WORDS,
    Caution,
    FetchDetails,
    Fingerprint,
    Match,
    Verdict,
    distinct_words,
)
from models_registry.layout.minhash import Hashes, checksums, minhash
from models_registry.layout.neighbourhood import Neighbourhood
from models_registry.layout.scans import ScanNeighbourhood, judge_scan

CHANNEL_HASHES = (55, 20, 12, 20, 8, 12)
CLASSES_COMPARED = 6
EXAMPLES_COMPARED = 10
RIVALS_EXAMPLES = 3
SCAN_CLASSES = 10  # Fewer of a scan's hashes agree, so the search is wider.
SCAN_EXAMPLES = 5
ACCEPT_FROM = {Caution.BOLD: 0.7, Caution.RELAXED: 0.85, Caution.BALANCED: 0.93, Caution.STRICT: 0.98}
# One example cannot tell a new version from new values, so the wording that may be lost against it is capped.
PROBATION = {Caution.BOLD: 1.0, Caution.RELAXED: 0.25, Caution.BALANCED: 0.14, Caution.STRICT: 0.0}
UNKNOWN_BELOW = 0.2  # Of the wording.
CLOSE_FROM = 0.8


class ProfileMatcher:
    hashes = sum(CHANNEL_HASHES) + 1

    def __init__(self, fetch_details: FetchDetails, seed: int = 1, *, scan_all: bool = False) -> None:
        self.fetch_details = fetch_details
        self.seed = seed
        self.scan_all = scan_all
        self.index = SignatureIndex(self.hashes)
        # Misread words would blur what is fixed in a class, so scanned examples are kept apart.
        self.scans = SignatureIndex(self.hashes)
        mark = checksums([SCAN_MARK]) >> 3 | np.uint32(Channel.PICTURES << CHANNEL_SHIFT)
        self.scan_mark = minhash(mark.astype(np.uint32), CHANNEL_HASHES[-1], seed).tobytes()

    def fingerprint(self, summary: Summary) -> Fingerprint:
        channels = hashed(describe(summary))
        parts = [
            minhash(features, count, self.seed)
            for features, count in zip(channels, CHANNEL_HASHES, strict=True)
        ]
        detail = np.concatenate(channels).astype("<u4").tobytes()
        # The last value is a checksum of all the features, so a known document always finds itself first.
        signature = np.concatenate([*parts, np.array([zlib.crc32(detail)], np.uint32)])
        return Fingerprint(signature, detail, distinct_words(summary), summary.scanned)

    def add(self, example: int, label: int, signature: Hashes) -> None:
        scanned = signature[-1 - CHANNEL_HASHES[-1] : -1].tobytes() == self.scan_mark
        (self.scans if scanned else self.index).add(example, label, signature)

    def neighbourhood(self, query: Fingerprint) -> Neighbourhood | None:
        nearest = self.index.nearest(
            query.signature, CLASSES_COMPARED, EXAMPLES_COMPARED, scan_all=self.scan_all
        )
        for label in list(nearest)[2:]:  # These seldom win, and mostly show what classes have in common.
            del nearest[label][RIVALS_EXAMPLES:]
        classes = self._features(nearest)
        return Neighbourhood(np.frombuffer(query.detail, "<u4"), classes) if classes else None

    def scan_neighbourhood(self, query: Fingerprint) -> ScanNeighbourhood | None:
        nearest: dict[int, list[int]] = {}
        for index in (self.index, self.scans):
            found = index.nearest(query.signature, SCAN_CLASSES, SCAN_EXAMPLES, scan_all=self.scan_all)
            for label, examples in found.items():
                nearest.setdefault(label, []).extend(examples)
        classes = self._features(nearest)
        return ScanNeighbourhood(np.frombuffer(query.detail, "<u4"), classes) if classes else None

    def match(self, query: Fingerprint, caution: Caution = Caution.BALANCED) -> Match:
        if query.scanned:
            return judge_scan(self.scan_neighbourhood(query), query.words, caution)
        found = self._match_digital(query, caution)
        if found.verdict.status == "accepted" or not self.scans.classes:
            return found
        # A template that only scans have taught is offered, and a person decides.
        rough = judge_scan(self.scan_neighbourhood(query), query.words, caution)
        if rough.verdict.status == "unknown" or rough.candidates[0].label in self.index.numbers:
            return found
        return replace(rough, verdict=Verdict.WEAK_MATCH, confidence=min(rough.confidence, 0.5))

    def _features(self, nearest: dict[int, list[int]]) -> dict[int, dict[int, Hashes]]:
        details = self.fetch_details([example for examples in nearest.values() for example in examples])
        return {
            label: members
            for label, examples in nearest.items()
            # Another process may have withdrawn an example since the index was read.
            if (members := {key: np.frombuffer(details[key], "<u4") for key in examples if key in details})
        }

    def _match_digital(self, query: Fingerprint, caution: Caution) -> Match:
        near = self.neighbourhood(query)
        if near is None:
            return Match(Verdict.EMPTY_BASE)
        twins = near.twins()
        ranking = list(dict.fromkeys([*twins, *near.ranking]))
        candidates = tuple(near.candidate(label) for label in ranking[:3])
        evidence = near.evidence()
        chance = 1 / len(twins) if twins else confidence(evidence)
        if chance < 0.5 and near.shared_wording(ranking[0]) < UNKNOWN_BELOW:
            verdict = Verdict.NO_MATCH
        elif query.words < FEWEST_WORDS:
            verdict, chance = Verdict.TOO_LITTLE_TEXT, min(chance, 0.5)
        elif len(twins) > 1:
            verdict = Verdict.CONFLICTING_LABELS
        elif chance < ACCEPT_FROM[caution]:
            verdict = Verdict.CLOSE_CLASSES if evidence.rivalry >= CLOSE_FROM else Verdict.WEAK_MATCH
        elif not twins and evidence.examples == 1 and evidence.lost[Channel.WORDING] > PROBATION[caution]:
            verdict = Verdict.SINGLE_EXAMPLE
        else:
            verdict = Verdict.MATCHED
        return Match(verdict, chance, candidates, None if twins else near.deviation())
