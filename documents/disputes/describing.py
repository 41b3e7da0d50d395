"""A conflict with its documents, as the pages and the API show it."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from core.models import User
from documents.access import seen_by
from documents.disputes.models import Conflict, Party
from documents.disputes.standing import count_concerned, disputed_examples, standing_parties
from documents.models import Decision
from models_registry.models import TemplateClass


@dataclass(frozen=True)
class Case:
    conflict: Conflict
    state: str  # "open", "moved", "kept" or "lapsed".
    correction: Decision | None
    examples: list[Party]
    filed: int = 0
    waiting: int = 0

    @property
    def destination(self) -> TemplateClass | None:
        return self.correction.template_class if self.correction else None


def visible_conflicts(viewer: User | None, among: QuerySet[Conflict] | None = None) -> QuerySet[Conflict]:
    """The conflicts whose documents the viewer may all see. One between units needs a viewer of both."""
    among = Conflict.objects.all() if among is None else among
    if not (mine := seen_by(viewer, "document")):
        return among
    parties = Party.objects.filter(conflict=OuterRef("pk"))
    return among.filter(Exists(parties.filter(mine)), ~Exists(parties.exclude(mine)))


def describe_conflict(conflict: Conflict, viewer: User | None = None) -> Case:
    """Gather a conflict's sides and counts.

    An open conflict shows only the parties that still count; an ended one, all that are outside the bin.
    """
    shown = ("document", "decision__template_class", "decision__by", "decision__document")
    disputed = disputed_examples().filter(conflict=conflict).select_related(*shown).order_by("pk")
    examples = [] if conflict.answer else list(disputed)
    parties = standing_parties() if examples else Party.objects.filter(document__binned_at=None)
    parties = parties.filter(conflict=conflict).select_related(*shown).order_by("pk")
    corrections = parties.filter(role=Party.Role.CORRECTION)
    if examples:  # A division may have brought some of the corrections to the examples' class.
        corrections = corrections.exclude(document__template_class=examples[0].document.template_class_id)
    correction = next((party.decision for party in corrections[:1]), None)
    if examples and correction:
        return Case(conflict, "open", correction, examples, *count_concerned(conflict, viewer))
    former = parties.filter(role=Party.Role.EXAMPLE)
    filed = 0 if viewer and viewer.is_confined else conflict.filed  # It was counted across units.
    if conflict.answer == Conflict.Answer.MOVE:
        return Case(conflict, "moved", correction, list(former.exclude(move=None)), filed)
    return Case(conflict, "kept" if conflict.answer else "lapsed", correction, list(former), filed)
