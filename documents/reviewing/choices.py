"""The classes that a reviewer is offered, and which of them comes marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import Q

from core.errors import RefusedError
from core.models import User
from documents.access import may_see
from documents.models import CLASSIFIED, NEVER_OUTDATED, UNSURE, Document, Status
from documents.reasons import SPOT_CHECK
from documents.taxonomy.versions import next_version
from models_registry.base import base_state
from models_registry.classes import class_by_id, levels_along, refuse_archived, search_classes, split_path
from models_registry.layout.match import Verdict
from models_registry.layout.methods import PROFILE, PUBLISHED
from models_registry.models import Example, TemplateClass

MOST_CANDIDATES = 3
# A chance for the default matcher, and a share of equal hashes for method A. See benchmarks/marking.py.
MARKED_FROM = {PROFILE: 0.7, PUBLISHED: 0.6}
MARKED_REASONS = (Verdict.WEAK_MATCH, Verdict.SINGLE_EXAMPLE)
WEAK_BELOW = 0.5
LITERALLY = "/"
"""Before a posted path, it asks for an old name to be created again."""


@dataclass(frozen=True)
class Choice:
    """A class on offer, with its nearest example. A `selected` one comes marked, so Enter confirms it."""

    node: TemplateClass
    selected: bool
    similarity: float | None = None
    example: Document | None = None
    weak: bool = False
    elsewhere: bool = False  # Its example belongs to a unit that the viewer does not see.

    @property
    def next_version(self) -> str:
        return next_version(self.node)


@dataclass(frozen=True)
class Suggestion:
    """A prediction's candidate, in the class where its example is today."""

    node: TemplateClass
    similarity: float
    example_id: str | None


@dataclass(frozen=True)
class Typed:
    """What a typed text may mean: classes that exist, or a path whose `new` parts would be created."""

    matches: list[Choice]
    known: list[str]
    new: list[str]
    problem: str = ""
    meant_new: bool = False
    old_name: str = ""  # The start of the text, if that is an old name...
    leads_to: TemplateClass | None = None  # ...and where it leads.
    again: "Typed | None" = None  # The same path with the old name created again.

    @property
    def path(self) -> str:
        return " / ".join([*self.known, *self.new])

    @property
    def again_path(self) -> str:
        return LITERALLY + self.again.path if self.again else ""

    @property
    def paths(self) -> set[str]:
        """What the choices would post."""
        return {self.path, self.again_path, *(choice.node.path for choice in self.matches)} - {""}

    @property
    def marked(self) -> str:
        """The path that comes marked, or "" if the reviewer must say which."""
        if self.new and (self.meant_new or not self.matches):
            return self.path
        return next((choice.node.path for choice in self.matches if choice.selected), "")


def likely_right() -> Q:
    """A filter for the documents whose suggested class is sure enough to come marked.

    A reviewer has already doubted one that was left out of its group.
    """
    confident = Q(
        status=Status.REVIEW,
        reason__in=[reason.value for reason in MARKED_REASONS],
        confidence__gte=MARKED_FROM[base_state().scheme.method],
    )
    unsure = (confident | Q(reason=SPOT_CHECK)) & ~Q(base_revision=NEVER_OUTDATED)
    return Q(status__in=CLASSIFIED) | unsure


def suggestions_for(document: Document) -> list[Suggestion]:
    """The latest candidates, best first, without those whose class is archived or has lost its examples."""
    prediction = document.predictions.order_by("version").last()
    found: dict[int, Suggestion] = {}
    for candidate in prediction.candidates[:MOST_CANDIDATES] if prediction else []:
        example_id = candidate["document_id"]
        node = TemplateClass.objects.filter(examples__document_id=example_id).first() if example_id else None
        if node is None:
            node, example_id = class_by_id(candidate["class_id"]), None
        if node and _is_taught(node):
            found.setdefault(node.pk, Suggestion(node, candidate["similarity"], example_id))
    return list(found.values())


def suggested_choices(
    document: Document, group: Sequence[Document] = (), *, viewer: User | None = None
) -> list[Choice]:
    """List the classes to offer: the best candidates, then the document's own if it is not among them.

    One Enter confirms what is marked, so that is only a class that is likely right, for the whole `group`.
    """
    suggestions = suggestions_for(document)
    own = TemplateClass.objects.filter(pk=document.template_class_id or 0, archived=False).first()
    waiting = document.status in UNSURE and document.reason != SPOT_CHECK
    ids = {document.pk, *(member.pk for member in group)}
    marked = Document.objects.filter(likely_right(), pk__in=ids, template_class=own).count() == len(ids)
    if waiting and not (suggestions and suggestions[0].node == own and suggestions[0].example_id):
        marked = False  # The confidence rested on an example that has moved or gone since.
    doubtful = waiting and document.confidence < WEAK_BELOW and document.reason in MARKED_REASONS
    found = Document.objects.filter(pk__in=[suggestion.example_id for suggestion in suggestions])
    examples = {str(example.pk): example for example in found}
    choices = []
    for one in suggestions:
        selected = marked and one.node == own
        weak = doubtful or document.status == Status.UNKNOWN or one.similarity < WEAK_BELOW / 2
        example = examples.get(one.example_id or "")
        elsewhere = example is not None and not may_see(viewer, example)
        shown = None if elsewhere else example
        choices.append(Choice(one.node, selected, one.similarity, shown, weak and not selected, elsewhere))
    if own and not waiting and all(choice.node != own for choice in choices):
        choices.append(Choice(own, marked))
    return choices


def typed_choices(text: str, *, meant_new: bool = False) -> Typed:
    """Work out the choices for a typed name or path.

    With `meant_new`, a path that does not exist comes marked, though other classes hold its words.
    """
    try:
        names = split_path(text)
    except RefusedError as error:
        return Typed([], [], [], error.message)
    levels, present = levels_along(names), levels_along(names, literally=True)
    typed = _reading(names, levels, search_classes(text), meant_new)
    if levels == present:
        return typed
    again = _reading(names, present, [], meant_new)
    return replace(
        typed,
        old_name=" / ".join(names[: len(levels)]),
        leads_to=levels[-1],
        again=again if again.new else None,
    )


def _reading(
    names: list[str], levels: list[TemplateClass], found: list[TemplateClass], meant_new: bool
) -> Typed:
    """The choices for a path of which `levels` exist."""
    try:
        for node in levels[-1:]:
            refuse_archived(node)
    except RefusedError as error:
        return Typed([Choice(node, False) for node in found], [], [], error.message)
    if new := names[len(levels) :]:
        # A path such as "Acme / v1" beside "Acme / v10" may mean either, so the reviewer must say which.
        matches = [Choice(node, node == found[0] and len(names) == 1 and not meant_new) for node in found]
    else:
        matches = [Choice(levels[-1], True), *(Choice(node, False) for node in found if node != levels[-1])]
    return Typed(matches, levels[-1].full_name.split(" / ") if levels else [], new, meant_new=meant_new)


def _is_taught(node: TemplateClass) -> bool:
    return not node.archived and Example.objects.filter(template_class=node).exists()
