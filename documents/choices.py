"""The classes that a reviewer is offered."""

from dataclasses import dataclass

from core.errors import RefusedError
from documents.models import Document, Status
from models_registry.classes import existing_levels, search_classes, split_path
from models_registry.models import TemplateClass

MOST_CANDIDATES = 3


@dataclass(frozen=True)
class Choice:
    node: TemplateClass
    selected: bool
    similarity: float | None = None
    example: Document | None = None


@dataclass(frozen=True)
class Typed:
    """What a typed text may mean: classes that exist, or a path whose `new` parts would be created."""

    matches: list[Choice]
    known: list[str]
    new: list[str]
    problem: str = ""

    @property
    def path(self) -> str:
        return " / ".join([*self.known, *self.new])


def suggested_choices(document: Document) -> list[Choice]:
    """The best candidates, then the document's own class if it is not one of them."""
    prediction = document.predictions.order_by("version").last()
    candidates = prediction.candidates[:MOST_CANDIDATES] if prediction else []
    classes = TemplateClass.objects.in_bulk([candidate["class_id"] for candidate in candidates])
    found = Document.objects.filter(pk__in=[candidate["document_id"] for candidate in candidates])
    examples = {str(example.pk): example for example in found}
    # One hasty Enter must not teach an unknown document as the class that happens to be nearest.
    own = None if document.status == Status.UNKNOWN else document.template_class
    choices = [
        Choice(node, node == own, candidate["similarity"], examples.get(candidate["document_id"]))
        for candidate in candidates
        if (node := classes.get(candidate["class_id"]))
    ]
    if own and own.pk not in classes:
        choices.append(Choice(own, selected=True))
    return [choice for choice in choices if not choice.node.archived]


def typed_choices(text: str) -> Typed:
    try:
        names = split_path(text)
    except RefusedError as error:
        return Typed([], [], [], error.message)
    known = existing_levels(names)
    new, found = names[len(known) :], search_classes(text)
    if new:
        # A path such as "Acme / v1" beside "Acme / v10" may mean either, so the reviewer must say which.
        matches = [Choice(node, node == found[0] and len(names) == 1) for node in found]
    else:
        matches = [Choice(known[-1], True), *(Choice(node, False) for node in found if node != known[-1])]
    return Typed(matches, known[-1].full_name.split(" / ") if known else [], new)
