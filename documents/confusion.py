"""What was suggested against what reviewers chose."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Case, Count, F, QuerySet, When

from documents.models import Decision, Status
from models_registry.models import TemplateClass


@dataclass(frozen=True)
class Cell:
    predicted: TemplateClass | None
    count: int
    agrees: bool


@dataclass(frozen=True)
class Matrix:
    classes: list[TemplateClass]
    rows: list[tuple[TemplateClass, list[Cell]]]  # By reviewed class. The last cell is "no suggestion".
    agreed: int
    corrected: int
    unsuggested: int


def judged_decisions() -> QuerySet[Decision]:
    """Standing decisions with `suggested`, a class's id. An unknown document's nearest class is not one."""
    judged = Decision.objects.filter(standing=True, prediction__isnull=False)
    suggested = When(
        prediction__status__in=(Status.ACCEPTED, Status.REVIEW), then=F("prediction__template_class")
    )
    return judged.exclude(prediction__status=Status.UNREADABLE).annotate(suggested=Case(suggested))


def confusion_matrix() -> Matrix:
    pairs = judged_decisions().values_list("template_class", "suggested").annotate(count=Count("pk"))  # type: ignore[misc]
    counts = Counter({(reviewed, suggested): count for reviewed, suggested, count in pairs})
    classes = list(TemplateClass.objects.filter(pk__in={pk for pair in counts for pk in pair if pk}))
    rows = [
        (row, [Cell(c, counts[row.pk, c.pk if c else None], c == row) for c in (*classes, None)])
        for row in classes
    ]
    agreed = sum(counts[node.pk, node.pk] for node in classes)
    unsuggested = sum(counts[node.pk, None] for node in classes)
    return Matrix(classes, rows, agreed, counts.total() - agreed - unsuggested, unsuggested)
