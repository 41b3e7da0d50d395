"""Helpers that all of retention's pages share."""

from functools import wraps
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import render

from core.access import Request, View, require_every_unit
from core.errors import ForbiddenError

M = TypeVar("M", bound=Model)


def pick(choices: QuerySet[M], pk: str | None) -> M:
    """The row whose id a request's parameter gives. Raises Http404 for anything else."""
    if pk and pk.isdecimal() and len(pk) < 18 and (found := choices.filter(pk=pk).first()):
        return found
    raise Http404


def for_every_unit(view: View) -> View:
    """Close a page whose acts reach every unit to confined users, and say why. It goes below `allow`."""

    @wraps(view)
    def checked(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            require_every_unit(request.user)
        except ForbiddenError as refusal:
            return render(request, "retention/every_unit.html", {"refusal": refusal}, status=refusal.status)
        return view(request, *args, **kwargs)

    return checked
