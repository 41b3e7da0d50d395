"""Links by e-mail that set a forgotten password."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext_lazy as _

from core.accounts import WITH_PASSWORD
from core.audit import Action
from core.jobs import Claim, JobKind
from core.models import User

MAILED = Action("reset_mailed", _("Mailed a link to reset a password"))

BETWEEN_MAILS = timedelta(minutes=10)
MOST_ACCOUNTS = 5  # That share one address.
NOBODY = 0


class _Tokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)}:{user.session_epoch}"


tokens = _Tokens()


def resettable_users() -> QuerySet[User]:
    return User.objects.filter(WITH_PASSWORD, is_active=True).exclude(email="")


@transaction.atomic
def request_reset(email: str) -> None:
    """Queue the mail. An unknown address gets a job too, so that the answer takes as long."""
    found = resettable_users().filter(email__iexact=email).values_list("pk", flat=True)[:MOST_ACCOUNTS]
    SEND.enqueue_all(f"{pk}:{translation.get_language()}" for pk in list(found) or [NOBODY])


def _send(claim: Claim) -> None:
    pk, language = claim.subject.split(":")
    rested = Q(reset_mailed_at=None) | Q(reset_mailed_at__lte=timezone.now() - BETWEEN_MAILS)
    if (user := resettable_users().filter(rested, pk=pk).first()) is None:
        return
    if not settings.SENDS_MAIL:
        raise MailNotConfiguredError
    path = reverse("password-reset-link", args=[urlsafe_base64_encode(pk.encode()), tokens.make_token(user)])
    with translation.override(language):
        text = render_to_string(
            "core/reset_mail.txt", {"name": user.username, "link": settings.SITE_URL + path}
        )
        user.email_user(str(_("Reset your Triagem password")), text.strip())
    with claim.completing():
        User.objects.filter(pk=pk).update(reset_mailed_at=timezone.now())
        MAILED.record(None, pk)


class MailNotConfiguredError(Exception):
    """The worker lacks the mail settings that the site has."""


SEND = JobKind("send_reset_link", _("Mail a link to reset a password"), _send, "notify", priority=10)
