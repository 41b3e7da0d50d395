"""Where a confusion matrix's counts come from: reviewers' decisions, or cross-validation.

A stored result has `pairs`, and `documents`: the ids behind each pair, under the key "chosen suggested".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.charts import show_share
from documents.listing import find_documents
from documents.models import Document
from documents.reports.confusion import Pair, judged_decisions
from documents.reports.examples import part, sample_examples
from documents.reports.period import Period, PeriodOptions
from documents.runs import Progress, ReportKind, Result
from models_registry.base import base_state
from models_registry.layout.methods import MemoryBase
from models_registry.layout.research import cross_validate
from models_registry.models import Evaluation

FOLDS = 5
MOST_IDS = 500
"""Of one pair in a stored result, and of one cell's list."""


def live_pairs(period: Period) -> list[Pair]:
    decisions = judged_decisions().filter(period.created())
    return list(decisions.values_list("template_class", "suggested").annotate(Count("pk")))  # type: ignore[misc]


def live_documents(period: Period, pairs: Sequence[Pair]) -> QuerySet[Document]:
    """The documents behind one cell of the live matrix, given that cell's pairs."""
    suggested = {pair[1] for pair in pairs}
    column = Q(suggested__isnull=True) if None in suggested else Q(suggested__in=suggested)
    cell = judged_decisions().filter(period.created(), column, template_class__in={p[0] for p in pairs})
    return find_documents({}).filter(pk__in=cell.values("document"))


def stored_documents(result: Result, pairs: Sequence[Pair]) -> QuerySet[Document]:
    ids = [pk for chosen, suggested, _count in pairs for pk in result["documents"][f"{chosen} {suggested}"]]
    return find_documents({}).filter(pk__in=ids[:MOST_IDS])


def take_snapshot(options: PeriodOptions, progress: Progress) -> Result:
    decisions = judged_decisions().filter(Period.from_options(options).created()).order_by("-pk")
    return _tally(decisions.values_list("template_class", "suggested", "document").iterator())  # type: ignore[misc]


def cross_validate_base(options: PeriodOptions, progress: Progress) -> Result:
    scheme = base_state().scheme
    sample = sample_examples(Period.from_options(options), part(progress, 0, 0.1))
    base, fingerprints = MemoryBase(scheme.method, hashes=scheme.hashes), []
    for summary in sample.summaries:
        fingerprints.append(base.fingerprint(summary))
        progress(0.1 + 0.3 * len(fingerprints) / len(sample.labels))
    suggested = cross_validate(
        fingerprints, sample.labels, scheme.method, scheme.hashes, FOLDS, part(progress, 0.4, 1)
    )
    return _tally((sample.labels[n], label, sample.documents[n]) for n, label in suggested.items()) | {
        "untestable": [label for label, size in Counter(sample.labels).items() if size == 1],
        "available": sample.available,
        "used": len(sample.labels),
        "method": scheme.method,
        "folds": FOLDS,
    }


def _tally(rows: Iterable[tuple[int, int | None, object]]) -> Result:
    cells = defaultdict(list)
    for chosen, suggested, document in rows:
        cells[chosen, suggested].append(str(document))
    return {
        "pairs": [[*pair, len(ids)] for pair, ids in cells.items()],
        "documents": {f"{chosen} {suggested}": ids[:MOST_IDS] for (chosen, suggested), ids in cells.items()},
    }


def _describe(run: Evaluation) -> str:
    pairs = (run.result or {})["pairs"]
    total, right = sum(pair[2] for pair in pairs), sum(count for a, b, count in pairs if a == b)
    figures = {"right": right, "total": total, "share": show_share(right / total) if total else "–"}
    return f"{Period.from_options(run.options)} · " + _("%(right)d of %(total)d right (%(share)s)") % figures


SNAPSHOT = ReportKind("matrix_snapshot", gettext_lazy("Live"), take_snapshot, "matrix", _describe)
CROSS_VALIDATION = ReportKind(
    "cross_validation", gettext_lazy("Cross-validated"), cross_validate_base, "matrix-validated", _describe
)
