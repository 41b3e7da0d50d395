"""The default matcher: MinHash finds the neighbours, and their features decide."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from core.redacted import Summary
from models_registry.layout.confidence import confidence
from models_registry.layout.covers import begins_with_cover, has_same_first_page
from models_registry.layout.detail import read_detail, write_detail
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
    words_up_to_fewest,
)
from models_registry.layout.minhash import Hashes, checksums, minhash
from models_registry.layout.neighbourhood import Neighbourhood
from models_registry.layout.outline import Outline
from models_registry.layout.scans import ScanNeighbourhood, judge_scan

CHANNEL_HASHES = (55, 20, 12, 20, 8, 12)
MARK_HASHES = 6
CLASSES_COMPARED = 6
EXAMPLES_COMPARED = 10
RIVALS_EXAMPLES = 3
SCAN_CLASSES = 10  # Fewer of a scan's hashes agree, so the search is wider.
SCAN_EXAMPLES = 5
ACCEPT_FROM = {Caution.BOLD: 0.7, Caution.RELAXED: 0.85, Caution.BALANCED: 0.93, Caution.STRICT: 0.98}
# One example cannot tell a new version from new values, so the wording that may be lost against it is capped.
PROBATION = {Caution.BOLD: 1.0, Caution.RELAXED: 0.4, Caution.BALANCED: 0.25, Caution.STRICT: 0.0}
UNKNOWN_BELOW = 0.2  # Of the wording.
CLOSE_FROM = 0.8

Nearest = dict[int, list[int]]
Near = TypeVar("Near", bound=Neighbourhood)


@dataclass(frozen=True, slots=True)
class _Profile:
    """A fingerprint whose detail is not packed."""

    signature: Hashes
    features: Hashes
    outline: Outline
    scanned: bool

    @classmethod
    def of(cls, fingerprint: Fingerprint) -> "_Profile":
        return cls(fingerprint.signature, *read_detail(fingerprint.detail), fingerprint.scanned)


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
        profile = self._profile(summary)
        detail = write_detail(profile.features, profile.outline)
        return Fingerprint(profile.signature, detail, distinct_words(summary), summary.scanned)

    def add(self, example: int, label: int, signature: Hashes) -> None:
        scanned = signature[-1 - CHANNEL_HASHES[-1] : -1].tobytes() == self.scan_mark
        (self.scans if scanned else self.index).add(example, label, signature)

    def neighbourhood(self, query: Fingerprint) -> Neighbourhood | None:
        return self._compare(Neighbourhood, _Profile.of(query), self._nearest)

    def scan_neighbourhood(self, query: Fingerprint) -> ScanNeighbourhood | None:
        return self._compare(ScanNeighbourhood, _Profile.of(query), self._nearest_to_scan)

    def match(self, query: Fingerprint, caution: Caution = Caution.BALANCED) -> Match:
        return self._match(_Profile.of(query), query.words, caution)

    def match_summary(self, summary: Summary, caution: Caution = Caution.BALANCED) -> Match:
        return self._match(self._profile(summary), words_up_to_fewest(summary), caution)

    def _profile(self, summary: Summary) -> _Profile:
        channels, outline = hashed(describe(summary)), Outline.of(summary)
        parts = [
            minhash(features, count, self.seed)
            for features, count in zip(channels, CHANNEL_HASHES, strict=True)
        ]
        # Among dozens of siblings, one feature in a thousand would not bring the right class near.
        for channel, marks in ((Channel.WORDING, outline.editions), (Channel.PLACES, outline.logos)):
            if marks:
                parts[channel][:MARK_HASHES] = minhash(checksums(marks), MARK_HASHES, self.seed)
        features = np.concatenate(channels)
        # The last value is a checksum of all the features, so a known document always finds itself first.
        checksum = zlib.crc32(features.astype("<u4").tobytes() + outline.identity.encode())
        signature = np.concatenate([*parts, np.array([checksum], np.uint32)])
        return _Profile(signature, features, outline, summary.scanned)

    def _match(self, query: _Profile, words: int, caution: Caution) -> Match:
        if query.scanned:
            return self._match_scan(query, words, caution)
        found = self._match_digital(query, words, caution)
        if found.verdict.status == "accepted" or not self.scans.classes:
            return found
        # A template that only scans have taught is offered, and a person decides.
        rough = self._match_scan(query, words, caution)
        if rough.verdict.status == "unknown" or rough.candidates[0].label in self.index.numbers:
            return found
        return replace(rough, verdict=Verdict.WEAK_MATCH, confidence=min(rough.confidence, 0.5))

    def _nearest(self, query: _Profile) -> Nearest:
        nearest = self.index.nearest(
            query.signature, CLASSES_COMPARED, EXAMPLES_COMPARED, scan_all=self.scan_all
        )
        for label in list(nearest)[2:]:  # These seldom win, and mostly show what classes have in common.
            del nearest[label][RIVALS_EXAMPLES:]
        return nearest

    def _nearest_to_scan(self, query: _Profile) -> Nearest:
        nearest: Nearest = {}
        for index in (self.index, self.scans):
            found = index.nearest(query.signature, SCAN_CLASSES, SCAN_EXAMPLES, scan_all=self.scan_all)
            for label, examples in found.items():
                nearest.setdefault(label, []).extend(examples)
        return nearest

    def _compare(
        self, kind: type[Near], query: _Profile, search: Callable[[_Profile], Nearest]
    ) -> Near | None:
        """Compare the document with its nearest examples, all of them without a cover that they share."""
        features, outline = query.features, query.outline
        classes = self._read(search(query))
        while begins_with_cover(outline, [[one for _, one in ones.values()] for ones in classes.values()]):
            cover, own = outline, self._profile(outline.without_first_page())
            features, outline = own.features, own.outline
            for label, members in self._read(search(own)).items():
                classes[label] = members | classes.get(label, {})
            for members in classes.values():
                for example, (_, theirs) in members.items():
                    if has_same_first_page(cover, theirs):
                        rest = self._profile(theirs.without_first_page())
                        members[example] = rest.features, rest.outline
        if not classes:
            return None
        return kind(
            features,
            {label: {key: read[0] for key, read in members.items()} for label, members in classes.items()},
            outline,
            {key: read[1] for members in classes.values() for key, read in members.items()},
        )

    def _read(self, nearest: Nearest) -> dict[int, dict[int, tuple[Hashes, Outline]]]:
        details = self.fetch_details([example for examples in nearest.values() for example in examples])
        return {
            label: members
            for label, examples in nearest.items()
            # Another process may have withdrawn an example since the index was read.
            if (members := {key: read_detail(details[key]) for key in examples if key in details})
        }

    def _match_scan(self, query: _Profile, words: int, caution: Caution) -> Match:
        return judge_scan(self._compare(ScanNeighbourhood, query, self._nearest_to_scan), words, caution)

    def _match_digital(self, query: _Profile, words: int, caution: Caution) -> Match:
        near = self._compare(Neighbourhood, query, self._nearest)
        if near is None:
            return Match(Verdict.EMPTY_BASE)
        twins = near.twins()
        ranking = list(dict.fromkeys([*twins, *near.ranking]))
        candidates = tuple(near.candidate(label) for label in ranking[:3])
        evidence = near.evidence()
        chance = 1 / len(twins) if twins else confidence(evidence)
        if (shared := near.shared_wording(ranking[0])) < UNKNOWN_BELOW:
            verdict, chance = Verdict.NO_MATCH, min(chance, shared)
        elif words < FEWEST_WORDS:
            verdict, chance = Verdict.TOO_LITTLE_TEXT, min(chance, 0.5)
        elif len(twins) > 1:
            verdict = Verdict.CONFLICTING_LABELS
        elif not twins and (objection := evidence.changes.objection):
            verdict, chance = objection, chance / 2
        elif not twins and near.is_tied():
            verdict, chance = Verdict.CLOSE_CLASSES, chance / 2
        elif chance < ACCEPT_FROM[caution]:
            verdict = Verdict.CLOSE_CLASSES if evidence.rivalry >= CLOSE_FROM else Verdict.WEAK_MATCH
        elif (
            not twins
            and evidence.examples == 1
            and evidence.lost[Channel.WORDING] > PROBATION[caution] + near.usual_loss()
        ):
            verdict = Verdict.SINGLE_EXAMPLE
        else:
            verdict = Verdict.MATCHED
        return Match(verdict, chance, candidates, None if twins else near.deviation())
