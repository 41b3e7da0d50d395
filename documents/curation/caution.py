"""How cautious the product is, and what each level would cost."""

import random
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import User
from core.redacted import Summary
from documents.curation.reliability import confidence_bins
from documents.jobs import RESCORE
from documents.models import Extraction, Status
from models_registry.base import advance, base_state
from models_registry.layout.match import Caution, distinct_words
from models_registry.layout.methods import MemoryBase
from models_registry.layout.review_loop import run_review_loop

CHANGED = Action("caution_changed", _("Changed the caution"))

FEWEST_DOCUMENTS = 20
MOST_DOCUMENTS = 2000
ORDERS = 3


@transaction.atomic
def set_caution(caution: Caution, spot_check_share: float, *, by: User) -> None:
    """Set the level of caution and the share of spot checks, and score the waiting documents again."""
    state = advance()
    state.caution, state.spot_check_share = caution.value, spot_check_share
    state.save()
    RESCORE.enqueue()
    CHANGED.record(by, caution=caution.value, spot_check_share=spot_check_share)


def measure_trade(report: Callable[[float], None]) -> dict[str, Any]:
    """Measure questions against errors at each level, by replaying confirmed documents into an empty base.

    Shares are means over `ORDERS` random orders.
    """
    state = base_state()
    method, share = state.scheme.method, state.spot_check_share
    confirmed = Extraction.objects.filter(
        document__status=Status.CONFIRMED, document__binned_at=None, summary__isnull=False
    )
    ids = list(confirmed.order_by("pk").values_list("pk", flat=True))
    sample = random.Random(0).sample(ids, min(len(ids), MOST_DOCUMENTS))
    fingerprint = MemoryBase(method).fingerprint
    fingerprints, labels = [], []
    for done, pk in enumerate(sample):
        report(0.1 * done / len(sample))
        for stored, label in confirmed.filter(pk=pk).values_list("summary", "document__template_class"):
            if stored and distinct_words(summary := Summary.from_json(stored)):
                fingerprints.append(fingerprint(summary))
                labels.append(label)

    levels: list[dict[str, Any]] = []
    for level in Caution if len(labels) >= FEWEST_DOCUMENTS and len(set(labels)) > 1 else ():
        loops = []
        for seed in range(ORDERS):
            report(0.1 + 0.9 * (len(levels) + seed / ORDERS) / len(Caution))
            loops.append(run_review_loop(fingerprints, labels, seed, method, level, share))
        fed = len(labels) * ORDERS
        levels.append(
            {
                "caution": level.value,
                "asked": sum(len(loop.asked) for loop in loops) / fed,
                "silent_errors": sum(len(loop.silent_errors) for loop in loops) / fed,
                # One order only: the others repeat the same documents, and would overstate the counts.
                "bins": confidence_bins(loops[0].answers),
            }
        )
    return {
        "method": method,
        "caution": state.caution,
        "share": share,
        "confirmed": len(ids),
        "sampled": len(sample) < len(ids),
        "documents": len(labels),
        "classes": len(set(labels)),
        "levels": levels,
    }
