"""The pages on which administrators set mailboxes up and watch what comes from them."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe

from core.access import ADMINS, Request, allow
from core.errors import RefusedError, UnavailableError
from core.models import Unit
from core.threads import RESULTS
from core.web import showing_refusal
from documents.mailboxes import managing, oauth
from documents.mailboxes.forms import MailboxForm
from documents.mailboxes.health import with_counts
from documents.mailboxes.jobs import checks_of, readers_are_behind
from documents.mailboxes.models import LEFT_BEHIND, Arrival, Mailbox

MOST_SHOWN = 25
CONSENT = "mailbox_consent"


@allow(ADMINS)
@require_safe
def list_mailboxes(request: Request) -> HttpResponse:
    return render(request, "mailboxes/list.html", {"mailboxes": with_counts()})


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters("secret")
@never_cache
def edit_mailbox(request: Request, pk: int | None = None) -> HttpResponse:
    mailbox = None if pk is None else get_object_or_404(Mailbox, pk=pk)
    initial = vars(mailbox) | {"unit": mailbox.unit.name} if mailbox else {}
    form = MailboxForm(
        request.POST if request.method == "POST" else None, initial=initial, editing=bool(mailbox)
    )
    if form.is_valid():
        try:
            if mailbox:
                managing.change_mailbox(mailbox, **form.cleaned_data, by=request.user)
            saved = mailbox or managing.add_mailbox(**form.cleaned_data, by=request.user)
            messages.success(request, _("The mailbox was saved."))
            return redirect("mailbox", saved.pk)
        except RefusedError as refusal:
            form.add_error(None, refusal.message)
    context = {"form": form, "pk": pk, "units": Unit.objects.all(), "callback": _callback(request)}
    return render(request, "mailboxes/edit.html", context)


@allow(ADMINS)
@require_safe
def show_mailbox(request: Request, pk: int) -> HttpResponse:
    mailbox = get_object_or_404(with_counts(), pk=pk)
    arrivals, soon = mailbox.arrivals.order_by("-id"), timezone.now() + timedelta(seconds=1)
    taken = arrivals.filter(state=Arrival.State.TAKEN)
    next_check = checks_of(mailbox).order_by("not_before").values_list("not_before", flat=True).first()
    context = {
        "mailbox": mailbox,
        "next_check": next_check,
        "checking": bool(next_check and next_check <= soon),
        "held_back": not mailbox.paused and readers_are_behind(),
        "left": list(arrivals.filter(state__in=LEFT_BEHIND)[:MOST_SHOWN]),
        "dismissed": arrivals.filter(state=Arrival.State.DISMISSED, numbering=mailbox.numbering).count(),
        "taken": taken.select_related("document")[:MOST_SHOWN],
        "taken_count": taken.count(),
        "limit": settings.MAX_UPLOAD_BYTES,
    }
    return render(request, "mailboxes/mailbox.html", context)


@allow(ADMINS)
@require_POST
def act(request: Request, pk: int) -> HttpResponse:
    mailbox, by = get_object_or_404(Mailbox, pk=pk), request.user
    with showing_refusal(request):
        match action := request.POST.get("action"):
            case "check":
                managing.check_now(mailbox)
            case "test":
                with RESULTS.held() as allowed:
                    if not allowed:
                        raise UnavailableError("busy", _("The site is busy. Try again shortly."))
                    messages.success(request, managing.try_mailbox(mailbox))
            case "pause" | "resume":
                managing.pause_mailbox(mailbox, action == "pause", by=by)
            case "retry":
                managing.retry_messages(mailbox, by=by)
            case "dismiss" if (up_to := request.POST.get("up_to", "")).isdecimal() and len(up_to) < 18:
                managing.dismiss_messages(mailbox, int(up_to), by=by)
            case "remove":
                managing.remove_mailbox(mailbox, by=by)
                messages.success(request, _("The mailbox was removed."))
                return redirect("mailboxes")
    return redirect("mailbox", pk)


@allow(ADMINS)
@require_GET  # A link, because `form-action 'self'` stops a form's redirect to another host.
@never_cache
def authorise(request: Request, pk: int) -> HttpResponse:
    mailbox = get_object_or_404(Mailbox, pk=pk)
    with showing_refusal(request):
        if mailbox.needs_consent:
            address, state, verifier = oauth.consent_address(mailbox, _callback(request))
            request.session[CONSENT] = [pk, mailbox.revision, state, verifier]
            return redirect(address)
    return redirect("mailbox", pk)


@allow(ADMINS)
@require_GET
@never_cache
def finish_authorising(request: Request) -> HttpResponse:
    pk, revision, state, verifier = request.session.pop(CONSENT, [0, 0, "", ""])
    mailbox = Mailbox.objects.filter(pk=pk, revision=revision).first()
    if mailbox is None or not constant_time_compare(state, request.GET.get("state", "")):
        messages.error(request, _("That authorisation is out of date. Start again from the mailbox's page."))
        return redirect("mailboxes")
    with showing_refusal(request):
        if request.GET.get("error") == "access_denied":
            raise RefusedError("access_denied", _("Access was not granted at the provider."))
        if not (code := request.GET.get("code")):
            raise oauth.refusal(request.GET.get("error", ""), request.GET.get("error_description", ""))
        managing.authorise_mailbox(mailbox, code, verifier, _callback(request), by=request.user)
        messages.success(request, _("Access was authorised."))
    return redirect("mailbox", pk)


def _callback(request: Request) -> str:
    path = reverse("mailbox-callback")
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
