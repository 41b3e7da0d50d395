"""Finding or creating a class by its path, for the API and for stored searches."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import User
from models_registry.classes import LiteralPath, ensure_class, levels_along, split_path
from models_registry.models import TemplateClass

CREATED = Action("class_created", _("Created a template"))


def class_at(path: str) -> TemplateClass | None:
    """The class that has this path, or had it before a rename, a move or a merge."""
    names = split_path(path)
    levels = levels_along(names, literally=isinstance(path, LiteralPath))
    return levels[-1] if len(levels) == len(names) else None


@transaction.atomic
def add_class(path: str, *, by: User | None) -> tuple[TemplateClass, bool]:
    """Find or create the class at a path. The flag is true if it was created."""
    new = class_at(path) is None
    node = ensure_class(path)
    if new:
        CREATED.record(by, node.pk, template=node.path)
    return node, new
