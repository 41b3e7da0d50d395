"""Finding and counting documents."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from documents.models import NEEDS_A_PERSON, Document, Status
from models_registry.classes import within
from models_registry.models import Example, TemplateClass

WAITING = "waiting"

# An unknown document keeps its nearest class, but does not belong to it.
_CLASSED = ~Q(status=Status.UNKNOWN)
_LOOKUPS = {
    "unit": "unit__icontains",
    "date_from": "date__gte",
    "date_to": "date__lte",
    "uploaded_from": "uploaded_at__date__gte",
    "uploaded_to": "uploaded_at__date__lte",
}


@dataclass(frozen=True)
class Branch:
    """A class, with the counts of itself and everything below it."""

    node: TemplateClass
    depth: int
    documents: int
    examples: int


def find_documents(filters: Mapping[str, Any]) -> QuerySet[Document]:
    """Newest first. `filters` are the cleaned values of `forms.FilterForm`."""
    found = Document.objects.filter(**{to: filters[key] for key, to in _LOOKUPS.items() if filters.get(key)})
    if text := filters.get("q"):
        found = found.filter(Q(filename__icontains=text) | Q(external_id__icontains=text))
    if status := filters.get("status"):
        found = found.filter(status__in=NEEDS_A_PERSON if status == WAITING else [status])
    if node := filters.get("template"):
        found = found.filter(_CLASSED, within(node))
    return found.select_related("template_class").order_by("-uploaded_at", "pk")


def count_by_status() -> dict[str, int]:
    stored = dict(Document.objects.values_list("status").annotate(Count("pk")))
    return {status: stored.get(status, 0) for status in Status.values}


def class_tree() -> list[Branch]:
    """Every class, each directly followed by those below it."""
    documents = _rolled_up(Document.objects.filter(_CLASSED, template_class__isnull=False))
    examples = _rolled_up(Example.objects.all())
    nodes = sorted(TemplateClass.objects.all(), key=lambda node: node.path.split("/"))
    return [Branch(node, node.path.count("/"), documents[node.path], examples[node.path]) for node in nodes]


def _rolled_up(rows: QuerySet[Any]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for path, count in rows.values_list("template_class__path").annotate(Count("pk")):
        while path:
            totals[path] += count
            path = path.rpartition("/")[0]
    return totals
