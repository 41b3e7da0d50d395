"""Sampling the base's examples for cross-validation and the experiments."""

from dataclasses import dataclass

from core.redacted import Summary
from documents.reports.period import Period
from documents.runs import Progress
from models_registry.layout.research import stratified_sample
from models_registry.models import Example

MOST_EXAMPLES = 3000
BATCH = 200


@dataclass(frozen=True)
class Sample:
    available: int
    documents: list[str]
    labels: list[int]
    summaries: list[Summary]


def can_be_studied(period: Period) -> bool:
    """Whether the period's examples are enough for a study: two classes, and a spare example to test."""
    examples = Example.objects.filter(period.created())
    return 1 < examples.values("template_class").distinct().count() < examples.count()


def sample_examples(period: Period, progress: Progress) -> Sample:
    rows = list(Example.objects.filter(period.created()).order_by("pk").values_list("pk", "template_class"))
    chosen = [rows[at][0] for at in stratified_sample([label for _, label in rows], MOST_EXAMPLES)]
    sample = Sample(len(rows), [], [], [])
    for start in range(0, len(chosen), BATCH):
        progress(start / len(chosen))
        for example in Example.objects.filter(pk__in=chosen[start : start + BATCH]).order_by("pk"):
            sample.documents.append(str(example.document_id))
            sample.labels.append(example.template_class_id)
            sample.summaries.append(Summary.from_json(example.summary))
    return sample


def part(progress: Progress, start: float, end: float) -> Progress:
    """Make a progress callback for one step, which fills the stretch from `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))
