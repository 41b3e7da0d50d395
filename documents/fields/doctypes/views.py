"""The pages of document types."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import wraps
from typing import TypeVar

from django.contrib import messages
from django.db.models import Count, Manager, Model, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from core.access import EVERYONE, REVIEWERS, Request, View, allow
from core.errors import ConflictError, RefusedError
from core.web import showing_refusal
from documents.access import visible
from documents.fields.doctypes import editing
from documents.fields.doctypes.business import role_of_each
from documents.fields.doctypes.models import NO_ROLE, NUMERIC, TABLE, DocumentType
from documents.fields.doctypes.overview import standings
from documents.fields.doctypes.placing import Placing
from documents.fields.doctypes.results import failures
from documents.fields.models import Type
from models_registry.classes import class_by_id

Row = TypeVar("Row", bound=Model)


def changes_type(act: Callable[[Request, DocumentType], str]) -> View:
    """Make a view of an act that returns its message. A refused form stays as it was filled in."""

    @wraps(act)
    def view(request: Request, pk: int) -> HttpResponse:
        try:
            messages.success(request, act(request, get_object_or_404(DocumentType, pk=pk)))
        except RefusedError as error:
            if request.htmx:
                return render(request, "fields/_refusal.html", {"error": error})
            messages.error(request, error.message)
        exists = DocumentType.objects.filter(pk=pk).exists()
        address = reverse("doctype", args=[pk]) if exists else reverse("doctypes")
        return HttpResponseClientRedirect(address) if request.htmx else redirect(address)

    return allow(REVIEWERS)(require_POST(view))


@allow(EVERYONE)
@require_safe
def type_list(request: Request) -> HttpResponse:
    types = DocumentType.objects.order_by("key").annotate(
        member_count=Count("members", filter=Q(members__removed=False), distinct=True),
        check_count=Count("checks", distinct=True),
    )
    templates = Placing().templates_by_type()
    rows = [(one, templates.get(one, [])) for one in types]
    return render(request, "doctypes/list.html", {"rows": rows})


@allow(REVIEWERS)
@require_POST
def add_type(request: Request) -> HttpResponse:
    with showing_refusal(request):
        return redirect("doctype", editing.save_type(request.POST.get("name", ""), by=request.user).pk)
    return redirect("doctypes")


@allow(EVERYONE)
@require_safe
def type_page(request: Request, pk: int) -> HttpResponse:
    document_type = get_object_or_404(DocumentType, pk=pk)
    members = list(document_type.members.all())
    present = [member for member in members if not member.removed]
    failed = visible(request.user, failures()).filter(formula__document_type=document_type).order_by()
    counts = dict(failed.values_list("formula").annotate(Count("pk")))
    roles = role_of_each(present)
    context = {
        "type": document_type,
        "meanings": [
            (one, roles.get(one.pk), choices) for one in present if (choices := editing.roles_for(one))
        ],
        "roles_are_set": any(member.role for member in present),
        "editable": request.user.reviews_templates and not request.user.is_confined,
        "members": present,
        "removed": [member for member in members if member.removed],
        "field_types": Type.choices,
        "amounts": list(dict.fromkeys(member.name for member in present if member.type in NUMERIC)),
        "columns": [
            (member, column["name"])
            for member in present
            if member.type == TABLE
            for column in member.columns
            if column["type"] in NUMERIC
        ],
        "checks": [(check, counts.get(check.pk, 0)) for check in document_type.checks.all()],
        "tolerance": Decimal(editing.TOLERANCE),
        "standings": standings(document_type, Placing().templates_by_type().get(document_type, [])),
    }
    return render(request, "doctypes/type.html", context)


@changes_type
def change_type(request: Request, document_type: DocumentType) -> str:
    if "remove" in request.POST:
        editing.remove_type(document_type, by=request.user)
        return _("The document type was removed.")
    editing.save_type(request.POST.get("name", ""), document_type, by=request.user)
    return _("The document type was renamed.")


@changes_type
def change_member(request: Request, document_type: DocumentType) -> str:
    if "remove" in request.POST:
        editing.remove_member(_row(document_type.members, request.POST["remove"]), by=request.user)
        return _("It was removed from the type. The templates that taught it keep it.")
    name, type = request.POST.get("name", ""), request.POST.get("type", "")
    editing.save_member(
        document_type, name, type, required=bool(request.POST.get("required")), by=request.user
    )
    return _("Saved. This type's documents follow shortly.")


@changes_type
def change_roles(request: Request, document_type: DocumentType) -> str:
    ids = document_type.members.filter(removed=False).values_list("pk", flat=True)
    given = {pk: request.POST[f"role-{pk}"] or NO_ROLE for pk in ids if f"role-{pk}" in request.POST}
    editing.set_roles(
        document_type, dict.fromkeys(ids, "") if "guess" in request.POST else given, by=request.user
    )
    return _("Saved. Lists and exports follow at once.")


@changes_type
def change_check(request: Request, document_type: DocumentType) -> str:
    given, by = request.POST, request.user
    check = _row(document_type.checks, given["check"]) if "check" in given else None
    tolerance = given.get("tolerance", "")
    if check and "remove" in given:
        editing.remove_check(check, by=by)
        return _("The check was removed.")
    if check:
        same = {name: getattr(check, name) for name in ("total", "table", "column", "add", "subtract")}
        editing.save_check(document_type, **same, tolerance=tolerance, replacing=check, by=by)
    else:
        member, _colon, column = given.get("column", "").partition(":")
        editing.save_check(
            document_type,
            given.get("total", ""),
            table=_row(document_type.members, member).name if member else "",
            column=column,
            add=given.getlist("add"),
            subtract=given.getlist("subtract"),
            tolerance=tolerance,
            by=by,
        )
    return _("Saved. This type's documents follow shortly.")


@allow(REVIEWERS)
@require_POST
def choose(request: Request, pk: int) -> HttpResponse:
    if not (node := class_by_id(pk)):
        raise Http404
    with showing_refusal(request):
        if "try" in request.POST:
            editing.try_members(node, by=request.user)
        else:
            wanted = request.POST.get("type", "")
            document_type = None if wanted in ("automatic", "none") else _row(DocumentType.objects, wanted)
            editing.choose_type(node, document_type, automatic=wanted == "automatic", by=request.user)
        messages.success(request, _("Saved. This template's documents follow shortly."))
    return redirect("class", node.pk)


def _row(rows: Manager[Row], pk: str) -> Row:
    if row := rows.filter(pk=pk).first() if re.fullmatch(r"[0-9]{1,9}", pk) else None:
        return row
    raise ConflictError("gone", _("That has been removed meanwhile. Reload the page."))
