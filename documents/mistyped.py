"""Taking a class out of the tree again when the decision that created it is undone."""

import uuid

from django.db.models import F, ForeignObjectRel
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import User
from documents.models import NEVER_OUTDATED, Decision, Document, Prediction, Status
from models_registry.classes import ensure_class, lineage
from models_registry.layout.match import Verdict
from models_registry.models import TemplateClass
from models_registry.rebuilding import locked_state

REMOVED = Action("class_removed", _("Removed a template by undoing its creation"))


def class_and_new_levels(choice: TemplateClass | str) -> tuple[TemplateClass, list[int]]:
    """Find or create the chosen class. Return it, and the ids of the levels that had to be created."""
    if not isinstance(choice, str):
        return choice, []
    started = timezone.now()
    node = ensure_class(choice)
    new = TemplateClass.objects.filter(path__in=lineage(node), created_at__gte=started)
    return node, list(new.values_list("pk", flat=True)) if node.created_at >= started else []


def remove_unused_levels(class_id: int, *, by: User) -> None:
    """Remove the class, then those above it, while each was created by an undone decision and is unused."""
    locked_state()  # No example joins it, and the tree does not change, meanwhile.
    node = TemplateClass.objects.filter(pk=class_id).first()
    while node and not _is_used(node) and _creation_was_undone(node):
        REMOVED.record(by, node.pk, template=node.path)
        parent, node.parent = node.parent, None
        # It leaves the tree as a merged class does, into itself. The row stays for the history that names it.
        node.merged_into, node.archived = node, True
        node.slug = node.path = f"removed-{uuid.uuid4().hex}"
        node.save()
        drop_as_candidate(node)
        node = parent


def drop_as_candidate(node: TemplateClass) -> None:
    """Take a removed class off the documents that show it, and mark them to be scored again."""
    showing = Document.with_binned.filter(template_class=node)
    showing.exclude(base_revision=NEVER_OUTDATED).update(base_revision=0)
    showing.update(
        status=Status.UNKNOWN,
        reason=Verdict.NO_MATCH.value,
        template_class=None,
        confidence=0,
        version=F("version") + 1,
    )


def _is_used(node: TemplateClass) -> bool:
    """Whether a decision, or any row other than a match's result, refers to the class."""
    if Decision.objects.filter(template_class=node, undone_at=None).exists():
        return True
    return any(
        relation.related_model._base_manager.filter(**{relation.field.name: node}).exists()
        for relation in node._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel)
        and relation.related_model not in (Document, Prediction, Decision)
    )


def _creation_was_undone(node: TemplateClass) -> bool:
    undone = Decision.objects.filter(created_at__gte=node.created_at, undone_at__isnull=False)
    creators = undone.filter(before__has_key="created").values_list("before", flat=True)
    return any(node.pk in before["created"] for before in creators)
