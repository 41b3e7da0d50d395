"""The review loop: an empty base is fed documents, and learns only from those that it asks about."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from models_registry.layout.match import Caution, Fingerprint, Verdict
from models_registry.layout.methods import PROFILE, MemoryBase
from models_registry.layout.spot_checks import UNIFORM_SHARE, SpotCheck, draw_spot_check


@dataclass
class LoopResult:
    """Documents are given by their position in the input."""

    asked: list[int] = field(default_factory=list)
    accepted: list[int] = field(default_factory=list)
    silent_errors: list[int] = field(default_factory=list)
    answers: list[tuple[float, bool]] = field(default_factory=list)  # Confidence, and whether it was right.


def run_review_loop(
    fingerprints: Sequence[Fingerprint],
    labels: Sequence[int],
    seed: int,
    method: str = PROFILE,
    caution: Caution = Caution.BALANCED,
    share: float = UNIFORM_SHARE,
) -> LoopResult:
    lots = random.Random(seed)
    base, result = MemoryBase(method), LoopResult()
    deviations: Counter[tuple[int, int | None]] = Counter()
    for number in lots.sample(range(len(labels)), len(labels)):
        found = base.match(fingerprints[number], caution)
        right = bool(found.candidates) and found.candidates[0].label == labels[number]
        result.answers.append((found.confidence, right))
        check = None
        if found.verdict is Verdict.MATCHED:
            deviation = found.candidates[0].label, found.deviation
            check = draw_spot_check(lots.random(), share, deviations[deviation])
            deviations[deviation] += found.deviation is not None and check is not SpotCheck.UNIFORM
            if check is None:
                result.accepted.append(number)
                result.silent_errors += [] if right else [number]
                continue
        result.asked.append(number)
        if not (right and check is SpotCheck.UNIFORM):
            base.add(number, labels[number], fingerprints[number])
    return result
