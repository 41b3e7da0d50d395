"""The page that stands between an archivist's click and an act that shortens a period."""

import uuid
from collections.abc import Callable

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from core.access import Request
from documents.retention.custody.impact import impact_between
from documents.retention.custody.scheduling import terms_of
from documents.retention.custody.sharing import own_terms
from documents.retention.protection.effects import shortens, terms_after

_NOT_REPEATED = ("reason", "preview", "csrfmiddlewaretoken")


@transaction.atomic
def unless_it_shortens(
    request: Request, pk: uuid.UUID, title: str, act: Callable[..., object], *, always: bool = False
) -> HttpResponse | None:
    """Do the act with the posted reason, and return None; or first return a page that shows its effect.

    An act that shortens nothing needs no reason. A form that has its own field for one posts `preview`.
    """
    reason = request.POST.get("reason", "").strip()
    if not reason or "preview" in request.POST:
        before = own_terms(request.user, terms_of([pk]))
        after = terms_after(before, lambda: act(reason=reason or "-"))
        if always or shortens(before, after):
            posted = {name: value for name, value in request.POST.items() if name not in _NOT_REPEATED}
            context = {"title": title, "impact": impact_between(before, after), "posted": posted}
            return render(request, "retention/protection/confirm.html", context)
    act(reason=reason)
    return None
