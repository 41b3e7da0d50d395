"""The tree of templates, which the code calls classes: their paths, names and former names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from django.db import transaction
from django.db.models import Q
from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable
from models_registry.models import ClassAlias, TemplateClass

MOST_LEVELS = 6
LONGEST_NAME = 100

_SLUG = re.compile(r"[a-z0-9_-]+")


class LiteralPath(str):
    """A path whose former names are not followed: a class that has left it is created there again."""


@lru_cache(maxsize=4096)
def slug_of(name: str) -> str:
    """The slug of a class's name. A slug stays as it is.

    Punctuation becomes a hyphen, so that "v1.2" and "v12" stay two classes.
    """
    if _SLUG.fullmatch(name.lower()):
        return name.lower()
    return slugify(re.sub(r"\W+", " ", fold(name)), allow_unicode=True)


def split_path(path: str) -> list[str]:
    """The display names in a path such as "Acme / Auto / v2"."""
    names = [name for part in storable(path).split("/") if (name := " ".join(part.split()))]
    if not names or not all(any(char.isalnum() for char in slug_of(name)) for name in names):
        raise RefusedError("invalid_class", _("Each part of a template's path needs a letter or a digit."))
    if len(names) > MOST_LEVELS or any(max(len(name), len(slug_of(name))) > LONGEST_NAME for name in names):
        raise _too_long()
    return names


@transaction.atomic
def ensure_class(path: str, display_names: Sequence[str] = ()) -> TemplateClass:
    """Find the class at a path of slugs or names, creating what is missing. Old paths are followed."""
    names = split_path(path)
    levels = levels_along(names, literally=isinstance(path, LiteralPath))
    node = levels[-1] if levels else None
    for level in range(len(levels), len(names)):
        node = create_class(node, slug_of(names[level]), (display_names or names)[level])
    assert node is not None
    refuse_archived(node)
    return node


def class_by_id(pk: int) -> TemplateClass | None:
    """The class with this id, or the one that it was merged into. None for a class that was removed."""
    node = TemplateClass.with_merged.filter(pk=pk).exclude(merged_into=pk).first()
    return node and (node.merged_into or node)


def refuse_archived(node: TemplateClass) -> None:
    if node.archived:
        message = _("The template “%(name)s” is archived. Restore it on its page, or choose another.")
        raise RefusedError("archived_class", message % {"name": node})


def existing_levels(names: Sequence[str]) -> list[TemplateClass]:
    """The classes along a path, as far as they exist and are not archived."""
    return list(takewhile(lambda node: not node.archived, levels_along(names)))


def levels_along(names: Sequence[str], *, literally: bool = False) -> list[TemplateClass]:
    """The classes along a path, as far as they exist. Old names are followed, unless `literally` is set."""
    levels: list[TemplateClass] = []
    spelled = ""  # The path so far, as it was when it had these names.
    for name in names:
        parent = levels[-1] if levels else None
        child = child_named(parent, name)
        if not literally and (alias := _old_name(parent, spelled, name, taken=child is not None)):
            child, spelled = alias.template_class, alias.path
        elif child:
            spelled = f"{spelled}/{child.slug}".lstrip("/")
        else:
            break
        levels.append(child)
    # An old name that leads nowhere points at a class that has left the tree.
    return levels_along(names, literally=True) if levels and levels[-1].merged_into_id else levels


def within(template_class: TemplateClass, field: str = "template_class") -> Q:
    """A filter for rows whose `field` is the class or lies below it."""
    return Q(**{field: template_class}) | Q(**{f"{field}__path__startswith": f"{template_class.path}/"})


def search_classes(query: str, limit: int = 8) -> list[TemplateClass]:
    """Classes whose path or names hold every typed word, whatever the case and accents. Leaves come first."""
    words = re.findall(r"[^\W_]+", fold(query))
    classes = list(TemplateClass.objects.filter(archived=False))
    parents = {node.parent_id for node in classes}
    found = [node for node in classes if all(word in fold(f"{node.path} {node.full_name}") for word in words)]
    return sorted(found, key=lambda node: node.pk in parents)[:limit]


def child_named(parent: TemplateClass | None, name: str) -> TemplateClass | None:
    siblings = TemplateClass.objects.filter(parent=parent)
    slug = slug_of(name)
    if found := siblings.filter(slug=slug).first():
        return found
    renamed = (pk for pk, shown in siblings.values_list("pk", "name") if slug_of(shown) == slug)
    return siblings.filter(pk=pk).first() if (pk := next(renamed, None)) else None


def check_depth(path: str) -> None:
    if path.count("/") >= MOST_LEVELS:
        raise _too_long()


def create_class(parent: TemplateClass | None, slug: str, name: str) -> TemplateClass:
    if parent:
        refuse_archived(parent)
        check_depth(f"{parent.path}/{slug}")
    full_name = f"{parent.full_name} / {name}" if parent else name
    return TemplateClass.objects.get_or_create(
        path=f"{parent.path}/{slug}" if parent else slug,
        defaults={"parent": parent, "slug": slug, "name": name, "full_name": full_name},
    )[0]


def _old_name(parent: TemplateClass | None, spelled: str, name: str, *, taken: bool) -> ClassAlias | None:
    """The alias that one step of a path follows, if any.

    A class that has `taken` the place wins over one that left it. Below a former name, though, the class that
    left that very path wins: a division may have parted it from the namesake that took it in.
    """
    if taken and (parent is None or parent.path == spelled):
        return None
    aliases = ClassAlias.objects.filter(slug=slug_of(name)).select_related("template_class").order_by("-pk")
    same_path = [alias for alias in aliases if alias.path.rpartition("/")[0] == spelled]
    same_place = [alias for alias in aliases if not taken and alias.parent_id == (parent and parent.pk)]
    return next(iter(same_path + same_place), None)


def lineage(node: TemplateClass) -> list[str]:
    """The paths from the top-level class down to this one."""
    slugs = node.path.split("/")
    return ["/".join(slugs[:depth]) for depth in range(1, len(slugs) + 1)]


def _too_long() -> RefusedError:
    message = _("A template's path has at most %(levels)d parts of %(length)d characters.")
    return RefusedError("invalid_class", message % {"levels": MOST_LEVELS, "length": LONGEST_NAME})
