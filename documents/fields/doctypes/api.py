"""The routes of document types and their checks."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from ninja.responses import codes_4xx

from core.access import EVERYONE, REVIEWERS
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from documents.fields.doctypes import editing
from documents.fields.doctypes.business import role_of_each
from documents.fields.doctypes.models import NO_ROLE, Check, DocumentType, Member, Role
from documents.fields.doctypes.placing import Placing
from models_registry.classes import class_by_id

router = Router(tags=["document types"], auth=Token(REVIEWERS), by_alias=True)


class DocumentTypeIn(Schema):
    name: str


class MemberIn(Schema):
    name: str
    type: str = Field(description="A field's type, or `table`.")
    required: bool = Field(True, description="A missing one is asked.")


class MemberOut(MemberIn):
    id: int
    columns: list[dict[str, str]] = Field(description="A table's, each with `name` and `type`.")


class SumIn(Schema):
    total: str = Field(description="The field that the sum must give.")
    table: str = ""
    column: str = Field("", description="Its rows are added up.")
    add: list[str] = Field([], description="Fields to add.")
    subtract: list[str] = []
    tolerance: str | float = Field(editing.TOLERANCE, description="The largest difference that passes.")


class SumOut(SumIn):
    id: int
    tolerance: str


class DocumentTypeOut(DocumentTypeIn):
    id: int
    classes: list[str] = Field(description="The paths of the templates that have this type.")
    members: list[MemberOut] = Field(description="Its fields and tables.")
    checks: list[SumOut]
    roles: dict[int, str] = Field(description="By a member's id, the role that it plays, set or guessed.")


class RolesIn(Schema):
    roles: dict[int, str] = Field(
        description=f"By a member's id: {', '.join(Role.values)} or {NO_ROLE}. Empty, it is guessed again."
    )


class ClassTypeIn(Schema):
    document_type: int | None = Field(description="Its id, or null for none.")
    automatic: bool = Field(False, description="With null, let the template's path decide again.")


class ClassTypeOut(Schema):
    document_type: DocumentTypeOut | None


@router.get("/document-types", response={200: Page[DocumentTypeOut], codes_4xx: Error}, auth=Token(EVERYONE))
def list_document_types(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    page = page_of(DocumentType.objects.all(), ["pk"], paging)
    return {**page, "items": _shown(page["items"])}


@router.post("/document-types", response={201: DocumentTypeOut, codes_4xx: Error})
def create_document_type(request: ApiRequest, given: DocumentTypeIn) -> Status:
    """Teaching a field creates its template's type too, so this is seldom needed."""
    return Status(201, _shown([editing.save_type(given.name, by=request.auth)])[0])


@router.get("/document-types/{id}", response={200: DocumentTypeOut, codes_4xx: Error}, auth=Token(EVERYONE))
def get_document_type(request: ApiRequest, id: int) -> dict[str, Any]:
    return _shown([_type(id)])[0]


@router.put("/document-types/{id}", response={200: DocumentTypeOut, codes_4xx: Error})
def rename_document_type(request: ApiRequest, id: int, given: DocumentTypeIn) -> dict[str, Any]:
    return _shown([editing.save_type(given.name, _type(id), by=request.auth)])[0]


@router.delete("/document-types/{id}", response={204: None, codes_4xx: Error})
def remove_document_type(request: ApiRequest, id: int) -> Status:
    editing.remove_type(_type(id), by=request.auth)
    return Status(204, None)


@router.post("/document-types/{id}/members", response={200: MemberOut, codes_4xx: Error})
def set_member(request: ApiRequest, id: int, given: MemberIn) -> Member:
    """Add a field, or say whether a field or table is required."""
    return editing.save_member(_type(id), given.name, given.type, required=given.required, by=request.auth)


@router.delete("/document-types/{id}/members/{member}", response={204: None, codes_4xx: Error})
def remove_member(request: ApiRequest, id: int, member: int) -> Status:
    """The templates that taught it keep it."""
    editing.remove_member(get_object_or_404(_type(id).members, pk=member, removed=False), by=request.auth)
    return Status(204, None)


@router.put("/document-types/{id}/roles", response={200: DocumentTypeOut, codes_4xx: Error})
def set_roles(request: ApiRequest, id: int, given: RolesIn) -> dict[str, Any]:
    """Say which fields are the customer, the number, the end date and so on. Others keep their roles."""
    editing.set_roles(_type(id), given.roles, by=request.auth)
    return _shown([_type(id)])[0]


@router.post("/document-types/{id}/checks", response={201: SumOut, codes_4xx: Error})
def add_check(request: ApiRequest, id: int, given: SumIn) -> Status:
    """The type's documents, earlier ones too, are checked in the background."""
    return Status(201, _shown_check(editing.save_check(_type(id), **_terms(given), by=request.auth)))


@router.put("/document-types/{id}/checks/{check}", response={200: SumOut, codes_4xx: Error})
def change_check(request: ApiRequest, id: int, check: int, given: SumIn) -> dict[str, Any]:
    old = get_object_or_404(_type(id).checks, pk=check)
    return _shown_check(
        editing.save_check(old.document_type, **_terms(given), replacing=old, by=request.auth)
    )


@router.delete("/document-types/{id}/checks/{check}", response={204: None, codes_4xx: Error})
def remove_check(request: ApiRequest, id: int, check: int) -> Status:
    editing.remove_check(get_object_or_404(_type(id).checks, pk=check), by=request.auth)
    return Status(204, None)


@router.put("/classes/{id}/document-type", response={200: ClassTypeOut, codes_4xx: Error})
def choose_document_type(request: ApiRequest, id: int, given: ClassTypeIn) -> dict[str, Any]:
    """It applies to the templates below it too."""
    if (node := class_by_id(id)) is None:
        raise Http404
    chosen = None if given.document_type is None else _type(given.document_type)
    editing.choose_type(node, chosen, automatic=given.automatic and not chosen, by=request.auth)
    current = Placing().type_of(node)
    return {"document_type": current and _shown([current])[0]}


def _type(pk: int) -> DocumentType:
    return get_object_or_404(DocumentType, pk=pk)


def _terms(given: SumIn) -> dict[str, Any]:
    return given.dict() | {"tolerance": str(given.tolerance)}


def _shown_check(check: Check) -> dict[str, Any]:
    return {name: getattr(check, name) for name in SumOut.model_fields} | {
        "tolerance": f"{check.tolerance:.2f}"
    }


def _shown(types: Sequence[DocumentType]) -> list[dict[str, Any]]:
    prefetch_related_objects(types, "members", "checks")
    templates = Placing().templates_by_type()
    present = {one.pk: [member for member in one.members.all() if not member.removed] for one in types}
    return [
        {
            "id": one.pk,
            "name": one.name,
            "classes": [node.path for node in templates.get(one, [])],
            "members": present[one.pk],
            "roles": role_of_each(present[one.pk]),
            "checks": [_shown_check(check) for check in one.checks.all()],
        }
        for one in types
    ]
