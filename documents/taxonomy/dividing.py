"""Dividing a class into classes below it."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.access import visible
from documents.models import Document
from documents.review import correct_class
from documents.taxonomy.editing import begin_change, one_name
from documents.taxonomy.following import follow_division, follow_examples, reassign
from documents.taxonomy.jobs import DIVISION, announce
from documents.taxonomy.proposals import DivisionOptions, members
from models_registry.classes import child_named, create_class, refuse_archived, slug_of
from models_registry.models import Evaluation, Example, TemplateClass

DIVIDED = Action("class_divided", gettext_lazy("Divided a template"))
AT_ONCE_UP_TO = 150

Group = tuple[str, Sequence[str]]
"""A name, and the ids of its documents with the most typical first."""


def start_division(node: TemplateClass, grain: str, *, by: User) -> Evaluation:
    """Propose the groups for dividing a class: at once for a small one, and otherwise by a job."""
    refuse_archived(node)
    size = visible(by, members(node.pk)).count()
    if size < 2:
        raise RefusedError("too_few", _("A template needs at least two documents of its own to be divided."))
    start = DIVISION.save_now if size <= AT_ONCE_UP_TO else DIVISION.start
    options: DivisionOptions = {"class": node.pk, "grain": grain}
    if by.is_confined:
        options["viewer"] = by.pk
    return start(options, by=by)


@transaction.atomic
def divide_class(node: TemplateClass, groups: Sequence[Group], *, by: User) -> list[TemplateClass]:
    """Move each named group into the class of that name below `node`. A group with no name stays."""
    begin_change(node)
    named = [(one_name(name), ids) for name, ids in groups if name.strip()]
    if not named:
        raise RefusedError("no_names", _("Name at least one group."))
    present = {str(pk) for pk in visible(by, members(node.pk)).values_list("pk", flat=True)}
    taught = {
        str(pk) for pk in Example.objects.filter(template_class=node).values_list("document_id", flat=True)
    }
    children, moved = {}, 0
    for name, proposed in named:
        if not (ids := [pk for pk in proposed if pk in present]):
            continue
        child = child_named(node, name) or create_class(node, slug_of(name), name)
        refuse_archived(child)
        reassign(node, child, ids)
        if taught.isdisjoint(ids):  # With no example, the group's next document would not be recognised.
            correct_class(Document.objects.get(pk=ids[0]), child, by=by, teach=True)
        children[child.pk] = child
        moved += len(ids)
    if not children:
        raise ConflictError("already_divided", _("Those documents are no longer in this template."))
    follow_division(node)
    follow_examples(node)
    for child in children.values():
        announce(child)
    DIVIDED.record(by, node.pk, template=node.path, into=[c.path for c in children.values()], documents=moved)
    return list(children.values())
