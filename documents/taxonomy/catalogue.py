"""The templates as their page lists them: by insurer, each with a picture, its counts and what it lacks."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Subquery

from core.models import User
from core.text import fold
from documents import hooks
from documents.access import documents_for
from documents.listing import count_by_template, rolled_up
from documents.models import CLASSIFIED
from models_registry.models import Example, TemplateClass


class Node(NamedTuple):
    """The columns of a `TemplateClass` that the page needs. Thousands of models would take long to make."""

    pk: int
    parent_id: int | None
    name: str
    full_name: str
    path: str
    archived: bool


@dataclass
class Listed:
    """A template, or the insurer that heads some. Its counts include the templates inside it."""

    node: Node
    lineage: list[Node]  # From its insurer down to itself.
    is_card: bool
    documents: int = 0
    examples: int = 0
    lacking: bool = False
    untaught: list[str] = field(default_factory=list)  # Empty if it lacks all fields, or none.
    picture: uuid.UUID | None = None  # An example that the viewer may see.
    latest: uuid.UUID | None = None  # A document on which fields can be taught.


class Catalogue:
    """Every template, in a fixed number of queries. Only those of one page are counted."""

    def __init__(self, viewer: User | None) -> None:
        self.viewer = viewer
        nodes = map(Node._make, TemplateClass.objects.order_by().values_list(*Node._fields))
        self.nodes = {node.path: node for node in sorted(nodes, key=lambda node: node.path.split("/"))}
        self.examples = dict(Example.objects.values_list("template_class").annotate(Count("pk")))
        self.untaught = {pk: names for hook in hooks.UNTAUGHT_FIELDS for pk, names in hook().items()}
        # What only groups others is no template of its own.
        groups = {node.parent_id for node in self.nodes.values() if node.parent_id} - self.examples.keys()
        used = Exists(documents_for(viewer).filter(template_class=OuterRef("pk"), status__in=CLASSIFIED))
        groups -= set(TemplateClass.objects.filter(used, pk__in=groups).values_list("pk", flat=True))
        self.templates = [node for node in self.nodes.values() if node.pk not in groups]

    def named(self, text: str) -> list[Node]:
        """The templates whose name or path holds every word, whatever the case and accents."""
        words = fold(text).replace("/", " ").split()
        if not words:
            return self.templates
        names = ((node, f"{fold(node.full_name)} {node.path}") for node in self.templates)
        return [node for node, name in names if all(word in name for word in words)]

    def lacks_fields(self, node: Node) -> bool:
        return not node.archived and (node.pk not in self.untaught or bool(self.untaught[node.pk]))

    def listed(self, templates: Sequence[Node]) -> list[Listed]:
        """Build the rows of these templates in the tree's order, with a heading row for each insurer."""
        insurers = {_insurer(node.path) for node in templates}
        kin = [node for path, node in self.nodes.items() if _insurer(path) in insurers]
        documents = rolled_up(kin, count_by_template(self.viewer, [node.pk for node in kin]))
        examples, cards = rolled_up(kin, self.examples), self._pictures(templates)
        rows = []
        for node in kin:
            if node.pk in cards or node.parent_id is None:
                lineage = [self.nodes[path] for path in _paths_to(node.path)]
                row = Listed(node, lineage, node.pk in cards, documents[node.path], examples[node.path])
                if row.is_card:
                    row.lacking, row.untaught = self.lacks_fields(node), self.untaught.get(node.pk, [])
                    row.picture, row.latest = cards[node.pk]
                rows.append(row)
        return rows

    def _pictures(self, templates: Iterable[Node]) -> dict[int, tuple[uuid.UUID | None, ...]]:
        paged = documents_for(self.viewer).filter(page_count__gt=0)
        examples = Example.objects.filter(
            Exists(paged.filter(pk=OuterRef("document_id"))), template_class=OuterRef("pk")
        )
        own = paged.filter(template_class=OuterRef("pk"), status__in=CLASSIFIED)
        rows = TemplateClass.objects.filter(pk__in=[node.pk for node in templates]).values_list(
            "pk",
            Subquery(examples.order_by("pk").values("document_id")[:1]),
            Subquery(own.order_by("-uploaded_at").values("pk")[:1]),
        )
        return {pk: (picture, latest) for pk, picture, latest in rows}


def _insurer(path: str) -> str:
    return path.partition("/")[0]


def _paths_to(path: str) -> list[str]:
    steps = path.split("/")
    return ["/".join(steps[: depth + 1]) for depth in range(len(steps))]
