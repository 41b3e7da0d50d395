"""Two versions scored on the same held-out texts, in the background."""

from typing import TypedDict

from django.utils.translation import gettext_lazy

from documents.retention.modelling.scoring import as_served, score_model, split_texts
from documents.runs import Progress, ReportKind, Result
from models_registry.models import Evaluation, ModelVersion
from models_registry.versions import usable


class ComparisonOptions(TypedDict):
    versions: list[int]
    cautious: bool


def compare_versions(options: ComparisonOptions, progress: Progress) -> Result:
    """Score each version on today's held-out texts.

    A side is None when its version has gone or cannot be read, or nothing is held out.
    """
    held_out, sides = split_texts()[1], []
    for done, pk in enumerate(options["versions"]):
        progress(done / 2)
        model = usable(ModelVersion.objects.filter(pk=pk).first())
        figures = score_model(model, held_out) if model else None
        sides.append(as_served(figures, options["cautious"]) if figures else None)
    return {"sides": sides}


def _describe(run: Evaluation) -> str:
    return " · ".join(map(str, run.options["versions"]))


COMPARISON = ReportKind(
    "model_comparison",
    gettext_lazy("Comparison of retention models"),
    compare_versions,
    page="model-comparison",
    describe=_describe,
)
