"""What was suggested against what people chose, at any level of the class tree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Case, F, QuerySet, When
from django.utils.translation import gettext as _

from documents.models import Decision, Status
from models_registry.models import TemplateClass

NONE, OUTSIDE = "none", "outside"

Pair = tuple[int, int | None, int]
"""The chosen class's id, the suggested one's, and the number of documents."""


@dataclass(frozen=True)
class Group:
    """A row or column: a class with whatever is rolled up into it, or NONE, or OUTSIDE."""

    key: str
    name: str = field(compare=False)
    path: str = field(default="", compare=False)
    has_children: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Score:
    group: Group
    chosen: int
    suggested: int
    right: int

    @property
    def precision(self) -> float | None:
        return self.right / self.suggested if self.suggested else None

    @property
    def recall(self) -> float | None:
        return self.right / self.chosen if self.chosen else None

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.chosen + self.suggested)

    @property
    def mistakes(self) -> int:
        return self.chosen + self.suggested - 2 * self.right


class Grouping:
    """Maps each class to its row or column, cutting the tree at a level and inside a branch."""

    def __init__(self, level: int | None = None, branch: TemplateClass | None = None) -> None:
        self.branch = branch
        self.nodes = {node.pk: node for node in TemplateClass.objects.all()}
        self.parents = {node.parent_id for node in self.nodes.values()}
        top = _depth(branch) + 1 if branch else 1
        deepest = max((_depth(node) for node in self.nodes.values() if self._holds(node)), default=0)
        self.levels = range(top, deepest)  # Those that roll something up.
        self.level = max(level, top) if level else None

    def group(self, pk: int | None) -> Group:
        if pk is None:
            return Group(NONE, _("No suggestion"))
        node = self.nodes.get(pk)
        if self.branch and not (node and self._holds(node)):
            return Group(OUTSIDE, _("Outside this branch"))
        if node is None:
            return Group(str(pk), _("Removed template %(id)d") % {"id": pk})
        while self.level and node.parent_id and _depth(node) > self.level:
            node = self.nodes[node.parent_id]
        return Group(str(node.pk), node.full_name, node.path, node.pk in self.parents)

    def ancestry(self, pk: int | None) -> list[TemplateClass]:
        """The class and those above it, from the top down."""
        return [*self.ancestry(self.nodes[pk].parent_id), self.nodes[pk]] if pk in self.nodes else []

    def _holds(self, node: TemplateClass) -> bool:
        return not self.branch or f"{node.path}/".startswith(f"{self.branch.path}/")


@dataclass(frozen=True)
class Matrix:
    counts: Counter[tuple[Group, Group]]  # By chosen, then suggested.
    scores: list[Score]  # Worst first.

    @property
    def agreed(self) -> int:
        return sum(score.right for score in self.scores)

    @property
    def unsuggested(self) -> int:
        return sum(count for (_chosen, suggested), count in self.counts.items() if suggested.key == NONE)

    @property
    def corrected(self) -> int:
        return self.counts.total() - self.agreed - self.unsuggested

    @property
    def mean_f1(self) -> float:
        return sum(score.f1 for score in self.scores) / len(self.scores)

    def confusions(self) -> list[tuple[Group, Group, int]]:
        """Wrong suggestions, the most frequent first."""
        return [(a, b, count) for (a, b), count in self.counts.most_common() if b.key not in (a.key, NONE)]


def judged_decisions() -> QuerySet[Decision]:
    """The standing decisions, with `suggested`: the id of the class proposed, or None for an unknown one."""
    judged = Decision.objects.filter(standing=True, prediction__isnull=False, document__binned_at=None)
    suggested = When(
        prediction__status__in=(Status.ACCEPTED, Status.REVIEW), then=F("prediction__template_class")
    )
    return judged.exclude(prediction__status=Status.UNREADABLE).annotate(suggested=Case(suggested))


def confusion_matrix(pairs: Iterable[Pair], grouping: Grouping) -> Matrix:
    """Count pairs into a matrix. Those that cross a branch's edge are kept, so that the scores stay true."""
    counts: Counter[tuple[Group, Group]] = Counter()
    totals: dict[Group, list[int]] = defaultdict(lambda: [0, 0, 0])
    for chosen, suggested, count in pairs:
        row, column = grouping.group(chosen), grouping.group(suggested)
        if row.key != OUTSIDE or column.key not in (OUTSIDE, NONE):
            counts[row, column] += count
            totals[row][0] += count
            totals[column][1] += count
            totals[row][2] += count * (row == column)
    scores = [Score(group, *total) for group, total in totals.items() if group.key not in (NONE, OUTSIDE)]
    return Matrix(counts, sorted(scores, key=lambda score: (score.f1, -score.mistakes, score.group.path)))


def pairs_in_cell(pairs: Sequence[Pair], grouping: Grouping, row: str, column: str) -> list[Pair]:
    return [
        pair for pair in pairs if (grouping.group(pair[0]).key, grouping.group(pair[1]).key) == (row, column)
    ]


def _depth(node: TemplateClass) -> int:
    return node.path.count("/") + 1
