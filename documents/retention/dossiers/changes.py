"""The pages that move a record, join dossiers and settle a mixed one. Each shows the effect first."""

import uuid
from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.access import ARCHIVISTS, Request, allow
from core.errors import RefusedError
from core.text import storable
from core.web import showing_refusal, valid_ids
from documents.access import document_for, visible
from documents.models import Document
from documents.retention.custody.dossiers import AmbiguousNumberError, set_dossier
from documents.retention.custody.listing import custody_of
from documents.retention.custody.numbers import Number, keys_of, numbered
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.dossiers import joining, listing
from documents.retention.dossiers.effects import effect_of
from documents.retention.views.common import pick
from models_registry.models import TemplateClass

CARRIED = ("number", "other", "decision", "rest")


@allow(ARCHIVISTS)
@require_POST
def move(request: Request, pk: uuid.UUID) -> HttpResponse:
    document, number = document_for(request.user, pk), request.POST.get("number", "")
    beside = _other(request)

    def act(reason: str) -> None:
        set_dossier(document, number, by=request.user, reason=reason, beside=beside)

    title = (
        _("Move “%(file)s” to the dossier %(number)s")
        if storable(number)
        else _("Take “%(file)s” out of its dossier")
    )
    title %= {"file": document.filename, "number": storable(number)}
    with showing_refusal(request):
        try:
            return _confirm(request, document, act, title, "custody", always=False)
        except AmbiguousNumberError as several:
            return _ask_which(request, document, several.dossiers, "custody")
    return redirect("custody", pk)


@allow(ARCHIVISTS)
@require_POST
def join(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = listing.find_member(request.user, pk)
    with showing_refusal(request):
        if (other := _other(request)) is None:
            named = visible(request.user, numbered(storable(request.POST.get("number", ""))))
            if not (keys := keys_of(named.exclude(dossier=document.custody.dossier))):
                raise RefusedError("no_dossier", _("No other dossier has that number."))
            return _ask_which(request, document, keys, "dossier")
        names = {"one": Number.of(document.custody), "other": Number.of(custody_of(other))}
        title = _("Join the dossiers %(one)s and %(other)s") % names
        act = partial(joining.join_dossiers, document, other, by=request.user)
        return _confirm(request, document, act, title, "dossier")
    return redirect("dossier", pk)


@allow(ARCHIVISTS)
@require_POST
def settle(request: Request, pk: uuid.UUID) -> HttpResponse:
    document = listing.find_member(request.user, pk)
    posted = request.POST
    with showing_refusal(request):
        if posted.get("decision") == "one_case":
            title, act = _("Keep the dossier %(number)s as one case"), partial(joining.keep_whole)
        elif posted.get("decision") == "separate":
            rest = pick(TemplateClass.objects.all(), posted["rest"]) if posted.get("rest") else None
            title, act = _("Separate the dossier %(number)s"), partial(joining.separate_dossier, rest=rest)
        else:
            raise RefusedError("incomplete", _("Say whether it is one case."))
        title %= {"number": document.custody.dossier_number}
        return _confirm(request, document, partial(act, document, by=request.user), title, "dossier")
    return redirect("dossier", pk)


def _other(request: Request) -> Document | None:
    """The document that was posted as `other`, which stands for its dossier."""
    given = request.POST.get("other")
    documents = visible(request.user, Document.with_binned)
    return get_object_or_404(documents, pk__in=valid_ids([given])) if given else None


@transaction.atomic
def _confirm(
    request: Request,
    document: Document,
    act: Callable[[str], None],
    title: str,
    back: str,
    *,
    always: bool = True,
) -> HttpResponse:
    """Act once the effect has been seen and a reason given. Unless `always`, a harmless act needs neither."""
    effect = effect_of(lambda: act("-"), [document.pk], request.user)
    seen, reason = request.POST.get("seen"), request.POST.get("reason", "")
    if not (needed := always or effect.shortens) or seen == effect.seen:
        with showing_refusal(request):
            act(cleaned_reason(reason, required=needed))
            messages.success(request, _("Saved. The dates follow from it."))
            return redirect(back, document.pk)
    elif seen:
        messages.warning(request, _("The effect has changed meanwhile. Look again."))
    context = {
        "title": title,
        "document": document,
        "back": back,
        "effect": effect,
        "reason": storable(reason),
        "carried": [(name, storable(request.POST[name])) for name in CARRIED if name in request.POST],
        "copied_events": request.POST.get("decision") == "separate"
        and joining.has_copied_events(custody_of(document).dossier, request.user),
    }
    return render(request, "retention/dossiers/confirm.html", context)


def _ask_which(request: Request, document: Document, keys: list[str], back: str) -> HttpResponse:
    context = {
        "document": document,
        "back": back,
        "number": storable(request.POST.get("number", "")),
        "dossiers": listing.described(keys[: listing.MOST_NAMESAKES], request.user),
    }
    return render(request, "retention/dossiers/which.html", context)
