"""The one form in which matchers and peers are examined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from models_registry.layout.match import Fingerprint, Verdict
from models_registry.layout.methods import MemoryBase


@dataclass(frozen=True)
class Answer:
    label: int | None
    confidence: float
    accepted: bool | None = None
    """None from a peer, which has no rule for when to ask."""


Contender = Callable[[list[int], list[int]], list[Answer]]
"""Learns from the first documents and answers for the second."""


def matcher_contender(
    method: str, fingerprints: Sequence[Fingerprint], labels: Sequence[int], hashes: int | None = None
) -> Contender:
    def answer(enrolled: list[int], queries: list[int]) -> list[Answer]:
        base = MemoryBase(
            method, ((number, labels[number], fingerprints[number]) for number in enrolled), hashes
        )
        return [
            Answer(
                found.candidates[0].label if found.candidates else None,
                found.confidence,
                found.verdict is Verdict.MATCHED,
            )
            for found in (base.match(fingerprints[number]) for number in queries)
        ]

    return answer
