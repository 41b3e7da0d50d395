from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.encryption import UndecryptableError, decrypt
from core.models import Unit
from documents.mailboxes.faults import LONGEST_DETAIL, Fault, MailboxError, explain
from documents.models import Document


class Security(models.TextChoices):
    TLS = "tls", "TLS"
    STARTTLS = "starttls", "STARTTLS"
    NONE = "none", _("None (this machine only)")


class Method(models.TextChoices):
    PASSWORD = "password", _("Password")
    MICROSOFT = "microsoft", _("Microsoft 365, authorised by a person")
    MICROSOFT_APP = "microsoft_app", _("Microsoft 365, as an application")
    GOOGLE = "google", _("Google, authorised by a person")
    OAUTH = "oauth", _("Other OAuth, authorised by a person")
    OAUTH_APP = "oauth_app", _("Other OAuth, as an application")


BY_CONSENT = (Method.MICROSOFT, Method.GOOGLE, Method.OAUTH)


class Mailbox(models.Model):
    """One folder of one IMAP account, and how far it has been looked through."""

    method = models.CharField(max_length=16, choices=Method, default=Method.PASSWORD)
    host = models.CharField(max_length=253)
    port = models.PositiveIntegerField()
    security = models.CharField(max_length=8, choices=Security, default=Security.TLS)
    authority = models.TextField(blank=True)  # Certificates in PEM, trusted beside the system's.
    username = models.CharField(max_length=254)
    encrypted_secret = models.TextField()  # The password, or the OAuth client's secret.
    client_id = models.CharField(max_length=255, blank=True)
    tenant = models.CharField(max_length=255, blank=True)
    authorize_url = models.CharField(max_length=1000, blank=True)
    token_url = models.CharField(max_length=1000, blank=True)
    scope = models.CharField(max_length=1000, blank=True)
    encrypted_tokens = models.TextField(blank=True)

    folder = models.CharField(max_length=255, default="INBOX")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="mailboxes")
    since = models.DateField(null=True)  # Of the messages that were already there; None takes them all.
    marks_read = models.BooleanField(default=True)
    paused = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=1)  # A check that began under another stores nothing.

    numbering = models.CharField(max_length=64, blank=True)  # A digest of what its UIDs are valid for.
    old_up_to = models.PositiveBigIntegerField(default=0)  # The last UID at the first look.
    listed_up_to = models.PositiveBigIntegerField(default=0)

    checked_at = models.DateTimeField(null=True)
    worked_at = models.DateTimeField(null=True)
    fault = models.CharField(max_length=20, blank=True)
    fault_detail = models.CharField(max_length=LONGEST_DETAIL, blank=True)
    failures = models.PositiveIntegerField(default=0)  # In a row.

    class Meta:
        ordering = ["username", "folder", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["host", "port", "username", "folder"], name="one_mailbox_a_folder"
            )
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def name(self) -> str:
        return self.username if self.folder == "INBOX" else f"{self.username} · {self.folder}"

    @property
    def problem(self) -> str:
        return explain(self.fault, self.fault_detail) if self.fault else ""

    @property
    def needs_consent(self) -> bool:
        return self.method in BY_CONSENT

    def secret(self) -> str:
        return revealed(self.encrypted_secret)


def revealed(encrypted: str) -> str:
    try:
        return decrypt(encrypted)
    except UndecryptableError:
        raise MailboxError(Fault.SECRET) from None


class Arrival(models.Model):
    """A message that was seen on a server, and what became of it.

    It outlives its document and its mailbox, so that the message never comes back. That is why it holds
    only digests, and neither a sender nor a subject.
    """

    class State(models.TextChoices):
        WAITING = "waiting"
        TAKEN = "taken"
        KNOWN = "known"  # The same message had come before.
        TOO_LARGE = "too_large"
        FAILED = "failed"
        DISMISSED = "dismissed"

    mailbox = models.ForeignKey(Mailbox, models.SET_NULL, null=True, related_name="arrivals", db_index=False)
    numbering = models.CharField(max_length=64)
    uid = models.PositiveBigIntegerField()
    arrived_at = models.DateTimeField()
    size = models.PositiveBigIntegerField()
    label = models.CharField(max_length=64, blank=True, db_index=True)  # Of its identifying headers.
    digest = models.CharField(max_length=64, blank=True, db_index=True)  # Of its bytes, once it is stored.

    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    not_before = models.DateTimeField(default=timezone.now)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    mark_due = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["mailbox", "numbering", "uid"], name="one_arrival_a_uid")
        ]
        indexes = [
            models.Index(fields=["mailbox", "state", "id"]),
            models.Index(fields=["mailbox"], name="marks_due", condition=models.Q(mark_due=True)),
        ]

    def __str__(self) -> str:
        return str(self.pk)


STORED = (Arrival.State.TAKEN, Arrival.State.KNOWN)
LEFT_BEHIND = (Arrival.State.TOO_LARGE, Arrival.State.FAILED)
