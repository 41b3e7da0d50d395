"""The routes of templates, which the API calls classes."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from django.http import Http404
from ninja import Field, Query, Router, Schema, Status
from ninja.responses import codes_4xx

from core.access import EVERYONE, REVIEWERS
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from core.models import User
from documents.listing import class_tree
from documents.taxonomy.finding import add_class, class_at
from models_registry.classes import LiteralPath, class_by_id
from models_registry.models import TemplateClass

router = Router(tags=["classes"], auth=Token(EVERYONE))


class ClassOut(Schema):
    id: int
    path: str
    name: str
    full_name: str
    parent_id: int | None
    archived: bool
    old_paths: list[str] = Field(description="Where it stood before a rename, a move or a merge.")
    documents: int = Field(description="In it and below it, of those that you may see.")
    examples: int = Field(description="In it and below it.")


class ClassFilters(Paging):
    path: str = Field("", description="Only the template that has, or once had, this path.")
    archived: bool | None = None


class ClassIn(Schema):
    path: str = Field(description="Slugs or display names, such as `Acme / Apólice / v2`.")
    anew: bool = Field(False, description="Create an old path again, instead of following it.")


@router.get("/classes", response={200: Page[ClassOut], codes_4xx: Error})
def list_classes(request: ApiRequest, filters: Query[ClassFilters]) -> dict[str, Any]:
    """List templates in the order of their creation."""
    nodes = TemplateClass.objects.all()
    if filters.path:
        nodes = nodes.filter(pk=node.pk) if (node := class_at(filters.path)) else nodes.none()
    if filters.archived is not None:
        nodes = nodes.filter(archived=filters.archived)
    page = page_of(nodes, ["pk"], filters)
    return {**page, "items": _shown(page["items"], request.auth)}


@router.post("/classes", response={200: ClassOut, 201: ClassOut, codes_4xx: Error}, auth=Token(REVIEWERS))
def create_class(request: ApiRequest, given: ClassIn) -> Status:
    """Create a template, and those above it that are missing. The answer is 200 if it was already there."""
    node, new = add_class(LiteralPath(given.path) if given.anew else given.path, by=request.auth)
    return Status(201 if new else 200, _shown([node], request.auth)[0])


@router.get("/classes/{id}", response={200: ClassOut, codes_4xx: Error})
def get_class(request: ApiRequest, id: int) -> dict[str, Any]:
    """Give a template. The id of one that was merged gives the template that took its place."""
    if (node := class_by_id(id)) is None:
        raise Http404
    return _shown([node], request.auth)[0]


def _shown(nodes: Sequence[TemplateClass], viewer: User) -> list[dict[str, Any]]:
    prefetch_related_objects(nodes, "aliases")
    branches = {branch.node.pk: branch for branch in class_tree(viewer)}
    return [
        {
            **{
                name: getattr(node, name)
                for name in ("id", "path", "name", "full_name", "parent_id", "archived")
            },
            **{name: getattr(branches.get(node.pk), name, 0) for name in ("documents", "examples")},
            "old_paths": sorted({alias.path for alias in node.aliases.all()} - {node.path, ""}),
        }
        for node in nodes
    ]
