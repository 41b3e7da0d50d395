"""Which accepted documents a person is asked about all the same."""

from enum import StrEnum

UNIFORM_SHARE = 0.01
SAME_DEVIATIONS = 8


class SpotCheck(StrEnum):
    UNIFORM = "uniform"
    """Drawn by lot, so the answers estimate the error rate. Confirming one teaches nothing."""

    AIMED = "aimed"
    """Several accepted documents lack the same fixed wording, which is how a quiet new version shows."""


def draw_spot_check(lot: float, share: float, same_deviations: int) -> SpotCheck | None:
    """Choose an accepted document's spot check, if any.

    `lot` is uniform in [0, 1). `same_deviations` counts earlier accepted documents that deviate alike.
    """
    if lot < share:
        return SpotCheck.UNIFORM
    return SpotCheck.AIMED if same_deviations == SAME_DEVIATIONS else None
