"""What administrators do with mailboxes."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from core.audit import Action
from core.encryption import encrypt
from core.errors import ConflictError, RefusedError
from core.models import Job, Unit, User
from core.units import unit_named
from documents.mailboxes import oauth
from documents.mailboxes.faults import Fault
from documents.mailboxes.imap import open_folder
from documents.mailboxes.jobs import CHECK, checks_of
from documents.mailboxes.models import LEFT_BEHIND, STORED, Arrival, Mailbox, Security
from documents.mailboxes.network import permitted_addresses

ADDED = Action("mailbox_added", gettext_lazy("Added a mailbox"))
CHANGED = Action("mailbox_changed", gettext_lazy("Changed a mailbox"))
AUTHORISED = Action("mailbox_authorised", gettext_lazy("Authorised access to a mailbox"))
PAUSED = Action("mailbox_paused", gettext_lazy("Paused a mailbox"))
RESUMED = Action("mailbox_resumed", gettext_lazy("Resumed a mailbox"))
REMOVED = Action("mailbox_removed", gettext_lazy("Removed a mailbox"))
RETRIED = Action("mailbox_retried", gettext_lazy("Asked again for messages that were not taken"))
DISMISSED = Action("mailbox_dismissed", gettext_lazy("Dismissed messages that were not taken"))

MOST_MAILBOXES = 200
TEST_SECONDS = 25
# These decide who gets to see the secret and the tokens.
ACCESS = (
    *("method", "host", "port", "security", "authority", "username"),
    *("client_id", "tenant", "authorize_url", "token_url", "scope"),
)


def add_mailbox(*, unit: str, secret: str, by: User | None, **values: Any) -> Mailbox:
    """Add a mailbox and queue its first check. `values` are its columns, as `MailboxForm` cleans them."""
    if Mailbox.objects.count() >= MOST_MAILBOXES:
        message = _("An installation can have at most %(count)d mailboxes.")
        raise RefusedError("too_many_mailboxes", message % {"count": MOST_MAILBOXES})
    mailbox = Mailbox(**values)
    _check_servers(mailbox)
    mailbox.encrypted_secret = encrypt(secret)
    with transaction.atomic():
        mailbox.unit = unit_named(unit, by=by)
        _save(mailbox)
        ADDED.record(by, mailbox.pk, host=mailbox.host, units=[mailbox.unit_id])
        _check_afresh(mailbox)
    return mailbox


def change_mailbox(mailbox: Mailbox, *, unit: str, secret: str, by: User | None, **values: Any) -> None:
    """Change a mailbox. An empty `secret` keeps the stored one, unless it would now be sent elsewhere."""
    if _differences(mailbox, values) & set(ACCESS) and secret:
        _check_servers(Mailbox(**{name: getattr(mailbox, name) for name in ACCESS} | values))
    with transaction.atomic():
        values["unit"] = unit_named(unit, by=by)
        _lock(mailbox)
        changed = _differences(mailbox, values)
        if changed & set(ACCESS):
            if not secret:
                message = _("The server or the account changed, so type the password or secret again.")
                raise RefusedError("secret_needed", message)
            mailbox.encrypted_tokens = ""
        if secret:
            if not mailbox.needs_consent or not _readable(mailbox):
                mailbox.encrypted_tokens = ""
            mailbox.encrypted_secret = encrypt(secret)
            changed.add("secret")
        if "since" in changed:
            mailbox.listed_up_to = 0
            mailbox.arrivals.filter(state=Arrival.State.WAITING).delete()
        for name, value in values.items():
            setattr(mailbox, name, value)
        _save(mailbox)
        CHANGED.record(by, mailbox.pk, host=mailbox.host, fields=sorted(changed))
        _check_afresh(mailbox)


def authorise_mailbox(mailbox: Mailbox, code: str, verifier: str, callback: str, *, by: User) -> None:
    tokens, secret = oauth.redeem_code(mailbox, code, verifier, callback), mailbox.encrypted_secret
    with transaction.atomic():
        _lock(mailbox)
        if mailbox.encrypted_secret != secret:
            raise ConflictError(
                "mailbox_changed", _("The mailbox was changed meanwhile. Authorise it again.")
            )
        mailbox.encrypted_tokens = tokens
        AUTHORISED.record(by, mailbox.pk)
        _save(mailbox)
        _check_afresh(mailbox)


@transaction.atomic
def pause_mailbox(mailbox: Mailbox, paused: bool, *, by: User | None) -> None:
    """Pause or resume a mailbox. What arrives during a pause is taken after it."""
    _lock(mailbox)
    if mailbox.paused != paused:
        mailbox.paused = paused
        _save(mailbox)
        (PAUSED if paused else RESUMED).record(by, mailbox.pk)
        _check_afresh(mailbox)


@transaction.atomic
def remove_mailbox(mailbox: Mailbox, *, by: User | None) -> None:
    """Remove a mailbox. Its documents stay, and so does the record of what was taken, in case it returns."""
    _lock(mailbox)
    CHECK.cancel(mailbox.pk)
    mailbox.arrivals.exclude(state__in=STORED).delete()
    REMOVED.record(by, mailbox.pk, host=mailbox.host)
    mailbox.delete()


@transaction.atomic
def check_now(mailbox: Mailbox) -> None:
    _lock(mailbox)
    if mailbox.paused:
        raise ConflictError("mailbox_paused", _("The mailbox is paused. Resume it first."))
    mailbox.arrivals.filter(state=Arrival.State.WAITING, attempts__gt=0).update(not_before=timezone.now())
    CHECK.enqueue_later(mailbox.pk, timedelta())


def try_mailbox(mailbox: Mailbox) -> str:
    """Sign in and open the folder, taking and marking nothing. Say what is there, or raise MailboxError."""
    with open_folder(mailbox, TEST_SECONDS) as folder:
        found = ngettext(
            "It works. The folder has %(count)d message.",
            "It works. The folder has %(count)d messages.",
            folder.count,
        ) % {"count": folder.count}
    if mailbox.fault and not mailbox.paused:
        check_now(mailbox)
    return found if folder.writable else " ".join([found, _("It is read-only, so they will not be marked.")])


@transaction.atomic
def retry_messages(mailbox: Mailbox, *, by: User | None) -> None:
    _lock(mailbox)
    left = mailbox.arrivals.filter(
        state__in=(*LEFT_BEHIND, Arrival.State.DISMISSED), numbering=mailbox.numbering
    )
    if count := left.update(state=Arrival.State.WAITING, attempts=0, not_before=timezone.now()):
        RETRIED.record(by, mailbox.pk, number=count)
    if not mailbox.paused:
        check_now(mailbox)


@transaction.atomic
def dismiss_messages(mailbox: Mailbox, up_to: int, *, by: User | None) -> None:
    """Stop warning of the messages that were not taken, up to the last one that was shown."""
    _lock(mailbox)
    left = mailbox.arrivals.filter(state__in=LEFT_BEHIND, pk__lte=up_to)
    if count := left.update(state=Arrival.State.DISMISSED):
        DISMISSED.record(by, mailbox.pk, number=count)


def follow_unit(old: str, new: str) -> None:
    """Move a merged unit's mailboxes to the unit that took it in. A renaming needs nothing."""
    if merged := Unit.objects.filter(name=old).first():
        merged.mailboxes.update(unit=Unit.objects.get(name=new), revision=F("revision") + 1)


def undecryptable_mailboxes() -> list[str]:
    """Name the mailboxes whose secrets no key of this installation fits."""
    return [f"mailbox {mailbox.pk}" for mailbox in Mailbox.objects.order_by("pk") if not _readable(mailbox)]


def _readable(mailbox: Mailbox) -> bool:
    try:
        return bool(mailbox.secret())
    except RefusedError:
        return False


def _differences(mailbox: Mailbox, values: Mapping[str, Any]) -> set[str]:
    return {name for name, value in values.items() if getattr(mailbox, name) != value}


def _check_servers(mailbox: Mailbox) -> None:
    """Refuse a server that may not be used. Call outside a transaction, since resolving can take seconds."""
    permitted_addresses(mailbox.host, mailbox.port, encrypted=mailbox.security != Security.NONE)
    if mailbox.token_url:
        oauth.check_address(mailbox.token_url)


def _lock(mailbox: Mailbox) -> None:
    try:
        mailbox.refresh_from_db(from_queryset=Mailbox.objects.select_for_update())
    except Mailbox.DoesNotExist:
        raise ConflictError("mailbox_removed", _("The mailbox was removed.")) from None


def _save(mailbox: Mailbox) -> None:
    """Store new settings, and clear the failures of the old ones."""
    unauthorised = mailbox.needs_consent and not mailbox.encrypted_tokens
    mailbox.fault, mailbox.fault_detail = Fault.UNAUTHORISED if unauthorised else "", ""
    mailbox.failures, mailbox.checked_at, mailbox.revision = 0, None, mailbox.revision + 1
    try:
        with transaction.atomic():
            mailbox.save()
    except IntegrityError:
        raise ConflictError(
            "mailbox_exists", _("That folder of that account has been added already.")
        ) from None


def _check_afresh(mailbox: Mailbox) -> None:
    checks_of(mailbox).filter(state=Job.State.WAITING).delete()
    if not mailbox.paused:
        CHECK.enqueue(mailbox.pk)
