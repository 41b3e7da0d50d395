"""Telling a fall in archivists' agreement from a run of bad luck."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

RECENT, EARLIER = 30, 300
LEAST_FALL = 0.2
CHANCE = 0.001  # It is asked at every decision, so a false alarm must be rare each time.


class Agreement(NamedTuple):
    agreed: int
    decisions: int

    @property
    def share(self) -> float:
        return self.agreed / self.decisions


class Fall(NamedTuple):
    before: Agreement
    now: Agreement


def find_fall(agreed: Sequence[bool], expected: Agreement | None = None) -> Fall | None:
    """Find a significant fall in the last decisions' agreement, if there is one.

    They are compared with those before them or, while those are few, with what was `expected`.
    """
    recent, earlier = agreed[-RECENT:], agreed[-RECENT - EARLIER : -RECENT]
    before = Agreement(sum(earlier), len(earlier)) if len(earlier) >= RECENT else expected
    if len(recent) < RECENT or before is None:
        return None
    fall = Fall(before, Agreement(sum(recent), RECENT))
    return fall if before.share - fall.now.share >= LEAST_FALL and _chance(fall) < CHANCE else None


def _chance(fall: Fall) -> float:
    """The probability of such a fall by luck, by Fisher's exact test, one-sided.

    SciPy's test would bring its statistics into the web process.
    """
    agreed, total = fall.before.agreed + fall.now.agreed, fall.before.decisions + RECENT
    ways = sum(comb(agreed, n) * comb(total - agreed, RECENT - n) for n in range(fall.now.agreed + 1))
    return ways / comb(total, RECENT)
