"""Create, change and delete saved views."""

from django.db import transaction
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, ForbiddenError, RefusedError
from core.models import User
from core.text import fold, storable
from documents.fields.columns.addresses import essentials, is_unit
from documents.fields.columns.asking import Asked
from documents.fields.columns.models import LONGEST_NAME, SavedView, views_for
from documents.fields.ranking import AMOUNT, DATE

SAVED = Action("view_saved", gettext_lazy("Saved or changed a view"))
DELETED = Action("view_deleted", gettext_lazy("Deleted a saved view"))

MOST_VIEWS = 50  # For each owner.


@transaction.atomic
def create_view(name: str, query: QueryDict, *, shared: bool = False, by: User | None) -> SavedView:
    if SavedView.objects.filter(owner=by).count() >= MOST_VIEWS:
        raise RefusedError(
            "too_many", _("You can keep at most %d saved views. Delete one first.") % MOST_VIEWS
        )
    view = SavedView(owner=by, shared=shared)
    _take_name(view, name, by)
    _take_query(view, query, by)
    return _saved(view, by)


@transaction.atomic
def update_view(view: SavedView, query: QueryDict, *, by: User) -> SavedView:
    """Give a view the filters, columns and order of this query."""
    view = _locked(view, by)
    _take_query(view, query, by)
    return _saved(view, by)


@transaction.atomic
def rename_view(view: SavedView, name: str, *, shared: bool, by: User) -> SavedView:
    """Rename, share or unshare a view. One without an owner becomes the user's when it is unshared."""
    view = _locked(view, by)
    name = view.name if name == view.title and (shared or view.owner_id) else name
    view.shared, view.owner = shared, view.owner or (None if shared else by)
    _take_name(view, name, by)
    return _saved(view, by)


@transaction.atomic
def delete_view(view: SavedView, *, by: User) -> None:
    _require_manager(view, by)
    DELETED.record(by, view=view.pk)
    SavedView.objects.filter(pk=view.pk).delete()


def _locked(view: SavedView, by: User) -> SavedView:
    _require_manager(view, by)
    if locked := SavedView.objects.select_for_update().filter(pk=view.pk, erased=False).first():
        return locked
    raise ConflictError("gone", _("That has been removed meanwhile. Reload the page."))


def _require_manager(view: SavedView, by: User) -> None:
    if not view.is_managed_by(by):
        message = _("Only whoever saved this view, or an administrator, can change it. Save your own copy.")
        raise ForbiddenError("not_your_view", message)


def _take_name(view: SavedView, typed: str, by: User | None) -> None:
    view.name = " ".join(storable(typed).split())
    if len(view.name) > LONGEST_NAME or not any(char.isalnum() for char in view.name):
        message = _("A name needs a letter or a digit, and has at most %(length)d characters.")
        raise RefusedError("invalid_name", message % {"length": LONGEST_NAME})
    others = views_for(by).filter(shared=view.shared, erased=False).exclude(pk=view.pk)
    if any(fold(other.title) == fold(view.title) for other in others):
        message = _("A saved view is already called “%(name)s”. Update that one, or choose another name.")
        raise ConflictError("view_exists", message % {"name": view.title})


def _take_query(view: SavedView, query: QueryDict, by: User | None) -> None:
    asked = Asked(query, by)
    asked.check()
    kept, filters, view.names = essentials(asked.query), asked.form.cleaned_data, {}
    if asked.type:
        kept["type"], view.names["type"] = str(asked.type.pk), asked.type.name
    if node := filters["template"]:
        kept["template"], view.names["template"] = str(node.pk), node.full_name
    if filters["unit"] and is_unit(filters["unit"]):
        view.names["unit"] = filters["unit"]
    view.query, view.texts = kept.urlencode(), [filters["q"]] if filters["q"] else []
    for parameter, (column, _shown) in asked.understood.items():
        if set(column.kinds) - {DATE, AMOUNT}:
            view.texts += map(storable, kept.getlist(parameter))


def _saved(view: SavedView, by: User | None) -> SavedView:
    view.save()
    SAVED.record(by, view=view.pk, shared=view.shared)
    return view
