"""How often the product is right: by confidence, and among the spot checks."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from django.db.models import OuterRef, Subquery

from documents.models import Decision, Prediction
from models_registry.layout.spot_checks import SpotCheck

# Narrower towards 1, where most documents and every level's threshold lie.
EDGES = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97, 1.0)
Z_95 = 1.959964


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    if not trials:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    reach = Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    return max(0.0, (centre - reach) / (trials + Z_95**2)), min(1.0, (centre + reach) / (trials + Z_95**2))


def confidence_bins(answers: Iterable[tuple[float, bool]]) -> list[dict[str, float]]:
    """For each range of confidence that has answers: how many, their mean confidence and the share right."""
    groups = defaultdict(list)
    for answer in answers:
        groups[bisect_right(EDGES[1:-1], answer[0])].append(answer)
    return [
        {
            "low": low,
            "high": high,
            "count": len(group),
            "confidence": sum(confidence for confidence, _ in group) / len(group),
            "right": sum(right for _, right in group) / len(group),
        }
        for number, (low, high) in enumerate(pairwise(EDGES))
        if (group := groups[number])
    ]


def live_bins(method: str) -> list[dict[str, float]]:
    """Bin the predictions that reviewers judged, for one method, since methods' confidences differ."""
    seen = Decision.objects.filter(document__binned_at=None).filter(
        standing=True, prediction__template_class__isnull=False, prediction__scheme__startswith=f"{method}/"
    )
    rows = seen.values_list("prediction__confidence", "prediction__template_class", "template_class")
    return confidence_bins((confidence, said == chosen) for confidence, said, chosen in rows)


@dataclass(frozen=True)
class Checks:
    answered: int
    wrong: int
    unanswered: int

    @property
    def error_rate(self) -> float | None:
        return self.wrong / self.answered if self.answered else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wrong, self.answered)


def count_checks(kind: SpotCheck) -> Checks:
    """Count the spot checks of a kind. Each document counts once, by the first prediction that drew it."""
    standing = Decision.objects.filter(document=OuterRef("document"), standing=True)
    drawn = Prediction.objects.filter(spot_check=kind.value, document__binned_at=None).order_by("-version")
    rows = drawn.annotate(chosen=Subquery(standing.values("template_class")[:1]))
    pairs = {
        pk: (said, chosen) for pk, said, chosen in rows.values_list("document", "template_class", "chosen")
    }
    wrong = [said != chosen for said, chosen in pairs.values() if chosen is not None]
    return Checks(len(wrong), sum(wrong), len(pairs) - len(wrong))
