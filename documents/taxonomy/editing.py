"""Renaming, moving, merging and archiving classes."""

import uuid
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.jobs import RESCORE
from documents.models import Document
from documents.reasons import SPOT_CHECK
from documents.taxonomy.following import note_documents, reassign, stop_suggesting
from documents.taxonomy.jobs import GATHER, announce
from models_registry.base import advance
from models_registry.classes import check_depth, child_named, refuse_archived, slug_of, split_path, within
from models_registry.models import ClassAlias, TemplateClass

RENAMED = Action("class_renamed", gettext_lazy("Renamed a template"))
MOVED = Action("class_moved", gettext_lazy("Moved a template"))
MERGED = Action("class_merged", gettext_lazy("Merged a template into another"))
ARCHIVED = Action("class_archived", gettext_lazy("Archived a template"))
RESTORED = Action("class_restored", gettext_lazy("Restored a template"))

Fate = tuple[TemplateClass, list[TemplateClass]]
"""A class, and the classes that will hold its documents, from the nearest up."""


class ClashError(ConflictError):
    def __init__(self, other: TemplateClass) -> None:
        message = _("“%(name)s” already exists. Merge the two, or choose another name.")
        super().__init__("class_exists", message % {"name": other})
        self.other = other


def begin_change(*nodes: TemplateClass | None) -> None:
    """Have every process reload the base. Its lock also lets only one change to the tree run at a time."""
    advance(reload=True)
    RESCORE.enqueue()
    for node in filter(None, nodes):
        node.refresh_from_db()
        if node.merged_into_id:
            raise ConflictError("class_merged", _("That template has been merged into another meanwhile."))


def one_name(text: str) -> str:
    name, *more = split_path(text)
    if more:
        raise RefusedError("invalid_class", _("A name cannot contain “/”."))
    return name


def subtree(node: TemplateClass) -> QuerySet[TemplateClass]:
    return TemplateClass.objects.filter(Q(pk=node.pk) | Q(path__startswith=f"{node.path}/"))


def lineage(node: TemplateClass | None) -> list[TemplateClass]:
    return [node, *lineage(node.parent)] if node else []


@transaction.atomic
def rename_class(node: TemplateClass, name: str, *, by: User) -> None:
    begin_change(node)
    name, old = one_name(name), node.path
    if name != node.name:
        _refuse_clash(node, node.parent, name)
        _place(node, node.parent, slug_of(name), name)
        RENAMED.record(by, node.pk, old=old, template=node.path)


def check_move(node: TemplateClass, parent: TemplateClass | None) -> None:
    if parent:
        _check_destination(node, parent)
    _refuse_clash(node, parent, node.slug, node.name)


@transaction.atomic
def move_class(node: TemplateClass, parent: TemplateClass | None, *, by: User) -> None:
    begin_change(node, parent)
    check_move(node, parent)
    if parent != node.parent:
        old = node.path
        _place(node, parent, node.slug, node.name)
        announce(node)
        MOVED.record(by, node.pk, old=old, template=node.path)


def check_merge(node: TemplateClass, target: TemplateClass) -> None:
    _check_destination(node, target)


@transaction.atomic
def merge_class(node: TemplateClass, target: TemplateClass, *, by: User) -> None:
    """Merge a class into another. Its children move across, and those with a namesake are merged in turn."""
    begin_change(node, target)
    check_merge(node, target)
    MERGED.record(by, node.pk, old=node.path, template=target.path, into=target.pk)
    _merge(node, target)
    announce(target)
    GATHER.enqueue()


def fates(
    node: TemplateClass, above: list[TemplateClass], target: TemplateClass | None = None
) -> Iterator[Fate]:
    """What a merge into `target`, or else a move below `above`, would do to each class concerned."""
    holders = lineage(target) if target else [node, *above]
    yield node, holders
    for child in node.children.all():
        namesake = target and _namesake(target, child)
        yield from fates(child, holders, None if namesake == node else namesake)


@transaction.atomic
def archive_class(node: TemplateClass, *, by: User) -> None:
    begin_change(node)
    if Document.objects.filter(within(node), reason=SPOT_CHECK).exists():
        raise ConflictError("spot_checks", _("Answer this template's spot checks in the review queue first."))
    if subtree(node).filter(archived=False).update(archived=True):
        stop_suggesting(node)
        ARCHIVED.record(by, node.pk, template=node.path)


@transaction.atomic
def restore_class(node: TemplateClass, *, by: User) -> None:
    """Take a class out of the archive, with the classes below it and those above it."""
    begin_change(node)
    above = TemplateClass.objects.filter(pk__in=[holder.pk for holder in lineage(node)])
    if (subtree(node) | above).filter(archived=True).update(archived=False):
        RESTORED.record(by, node.pk, template=node.path)


def _check_destination(node: TemplateClass, destination: TemplateClass) -> None:
    if node in lineage(destination):
        raise RefusedError("class_cycle", _("A template cannot go into itself or into one inside it."))
    refuse_archived(destination)


def _refuse_clash(node: TemplateClass, parent: TemplateClass | None, *names: str) -> None:
    for name in names:
        if (other := child_named(parent, name)) and other != node:
            raise ClashError(other)


def _namesake(parent: TemplateClass, node: TemplateClass) -> TemplateClass | None:
    return child_named(parent, node.slug) or child_named(parent, node.name)


def _merge(
    node: TemplateClass, target: TemplateClass, shown: dict[int, tuple[str, str]] | None = None
) -> None:
    shown = shown or {inner.pk: (inner.path, inner.full_name) for inner in subtree(node)}
    if target.archived and not node.archived:
        refuse_archived(target)
    path, full_name = shown[node.pk]
    _leave_alias(node, path)
    # Out of the way first: a class below it may need the very path that it has.
    node.parent, node.slug, node.merged_into = None, f"merged-{uuid.uuid4().hex}", target
    _spell(node)
    # A list of retention approvals still shows the row, so its name says where it went.
    node.full_name = f"{full_name} → {target.full_name}"[:700]
    node.save()
    earlier = set(node.aliases.values_list("path", flat=True)) - {"", path}
    ClassAlias.objects.create(slug=node.slug, template_class=node)
    note_documents(node)
    for child in node.children.all():
        for old_path in earlier:  # These must find the child too, should it be parted from a namesake.
            _leave_alias(child, f"{old_path}/{child.slug}")
        if namesake := _namesake(target, child):
            _merge(child, namesake, shown)
        else:
            _place(child, target, child.slug, child.name, shown[child.pk][0])
    reassign(node, target)
    ClassAlias.objects.filter(template_class=node).update(template_class=target)
    ClassAlias.objects.filter(parent=node).update(parent=target)
    TemplateClass.with_merged.filter(merged_into=node).update(merged_into=target)


def _place(
    node: TemplateClass, parent: TemplateClass | None, slug: str, name: str, old_path: str = ""
) -> None:
    _leave_alias(node, old_path or node.path)
    node.parent, node.slug, node.name = parent, slug, name
    _spell(node)


def _leave_alias(node: TemplateClass, path: str) -> None:
    for slug in {node.slug, slug_of(node.name)}:
        ClassAlias.objects.create(parent=node.parent, slug=slug, template_class=node, path=path)


def _spell(node: TemplateClass) -> None:
    """Derive the path and full name of a class and of all below it."""
    parent = node.parent
    node.path = f"{parent.path}/{node.slug}" if parent else node.slug
    node.full_name = f"{parent.full_name} / {node.name}" if parent else node.name
    check_depth(node.path)
    node.save()
    for child in node.children.all():
        _spell(child)
