"""The second factor: an authenticator app's codes (TOTP), and recovery codes."""

import hashlib
import math
import secrets
from datetime import timedelta

import pyotp
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from core.accounts import end_sessions
from core.audit import Action
from core.encryption import UndecryptableError, decrypt, encrypt
from core.errors import ConflictError, RefusedError, TooOftenError
from core.models import SecondFactor, SignInPolicy, User

ADDED = Action("factor_added", _("Set up a second factor"))
REMOVED = Action("factor_removed", _("Removed a second factor"))
PAUSED = Action("factor_paused", _("Paused sign-in after wrong codes"))
RECOVERY_USED = Action("recovery_code_used", _("Used a recovery code"))
RECOVERY_RENEWED = Action("recovery_codes_renewed", _("Made new recovery codes"))
POLICY_SET = Action("factor_policy_set", _("Changed who needs a second factor"))

STEP_SECONDS = 30
FAILURES_BEFORE_PAUSE = 5
MOST_DOUBLINGS = 10  # About 17 hours.
RECOVERY_CODES = 10
RECOVERY_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None that is read as another.
WRONG_CODE = _("This code is wrong, or has been used. Wait for the next one, and check your phone’s clock.")


@transaction.atomic
def add_factor(user: User, secret: str, code: str) -> list[str]:
    """Set up the second factor if `code` fits `secret`, and return the user's recovery codes.

    Their sessions end, since none of them gave a code.
    """
    if (step := _step_of(secret, _plain(code))) is None:
        raise RefusedError("wrong_code", str(WRONG_CODE))
    codes = _new_recovery_codes()
    values = {"secret": encrypt(secret), "last_step": step, "recovery_digests": list(map(_digest, codes))}
    if not SecondFactor.objects.get_or_create(user=user, defaults=values)[1]:
        raise ConflictError("has_factor", str(_("This account already has a second factor.")))
    end_sessions(user)
    ADDED.record(user, user.pk)
    return codes


def spend_code(user: User, code: str) -> None:
    """Accept an app's code or a recovery code once, or refuse.

    Call it outside a transaction, whose rollback would forget the wrong code.
    """
    with transaction.atomic(durable=True):
        factor = SecondFactor.objects.select_for_update().filter(user=user).first()
        if factor is None:
            raise ConflictError("no_factor", str(_("This account has no second factor.")))
        _refuse_while_paused(factor)
        accepted = _spend_recovery_code(factor, code) or _spend_app_code(factor, code)
        factor.failures = 0 if accepted else factor.failures + 1
        if (beyond := factor.failures - FAILURES_BEFORE_PAUSE) >= 0:
            factor.paused_until = timezone.now() + timedelta(minutes=2 ** min(beyond, MOST_DOUBLINGS))
            PAUSED.record(None, user.pk)
        factor.save()
    user.second_factor = factor
    if not accepted:
        _refuse_while_paused(factor)
        raise RefusedError("wrong_code", str(WRONG_CODE))


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    codes = _new_recovery_codes()
    SecondFactor.objects.filter(user=user).update(recovery_digests=list(map(_digest, codes)))
    RECOVERY_RENEWED.record(user, user.pk)
    return codes


@transaction.atomic
def remove_factor(user: User, *, by: User | None) -> None:
    """Remove the second factor and end the user's sessions, of which one may be on a lost phone."""
    if SecondFactor.objects.filter(user=user).delete()[0]:
        end_sessions(user)
        REMOVED.record(by, user.pk)


@transaction.atomic
def require_factor(of: str, *, by: User) -> None:
    """Set who needs a second factor, and sign out those of them who have none."""
    policy = SignInPolicy.locked()
    if policy.second_factor == of:
        return
    policy.second_factor = of
    if policy.requires_factor_of(by) and not by.has_second_factor:
        raise RefusedError("own_factor_first", str(_("Set up your own second factor first.")))
    policy.save()
    passwords, provider = of != policy.Required.NOBODY, of == policy.Required.EVERYONE
    if passwords:
        lacking = User.objects.filter(second_factor=None)
        (lacking if provider else lacking.filter(issuer="")).update(session_epoch=F("session_epoch") + 1)
    POLICY_SET.record(by, passwords=passwords, provider=provider)


def undecryptable_factors() -> list[str]:
    """Name the second factors whose key this installation cannot read."""
    lost = []
    for user, secret in SecondFactor.objects.order_by("user").values_list("user", "secret"):
        try:
            decrypt(secret)
        except UndecryptableError:
            lost.append(f"the second factor of user {user}")
    return lost


def _refuse_while_paused(factor: SecondFactor) -> None:
    seconds = (factor.paused_until - timezone.now()).total_seconds() if factor.paused_until else 0
    if (minutes := math.ceil(seconds / 60)) > 0:
        message = ngettext(
            "Too many wrong codes. Try again in %d minute.",
            "Too many wrong codes. Try again in %d minutes.",
            minutes,
        )
        raise TooOftenError("too_many_codes", message % minutes, math.ceil(seconds))


def _spend_recovery_code(factor: SecondFactor, code: str) -> bool:
    if _digest(code) not in factor.recovery_digests:
        return False
    factor.recovery_digests.remove(_digest(code))
    RECOVERY_USED.record(factor.user, factor.user_id)
    return True


def _spend_app_code(factor: SecondFactor, code: str) -> bool:
    try:
        step = _step_of(decrypt(factor.secret), _plain(code))
    except UndecryptableError as error:
        message = _(
            "Your app’s codes cannot be checked, because this installation lacks its encryption key. "
            "Use a recovery code, or ask an administrator."
        )
        raise ConflictError(error.code, str(message)) from error
    if step is None or step <= factor.last_step:
        return False
    factor.last_step = step
    return True


def _step_of(secret: str, code: str) -> int | None:
    """Find the half-minute to which the code belongs, allowing for a clock that is one of them off."""
    now, app = int(timezone.now().timestamp()) // STEP_SECONDS, pyotp.TOTP(secret)
    near = (now + 1, now, now - 1)
    return next((step for step in near if constant_time_compare(app.generate_otp(step), code)), None)


def _new_recovery_codes() -> list[str]:
    def four() -> str:
        return "".join(secrets.choice(RECOVERY_LETTERS) for _ in range(4))

    return ["-".join(four() for _ in range(4)) for _ in range(RECOVERY_CODES)]


def _plain(code: str) -> str:
    return "".join(code.replace("-", "").split()).lower()


def _digest(code: str) -> str:
    """Hash a recovery code. It has 79 random bits, so a fast hash with no key to lose is enough."""
    return hashlib.sha256(_plain(code).encode(errors="replace")).hexdigest()
