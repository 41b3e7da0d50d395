import uuid
from http.client import responses

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.encryption import decrypt, encrypt
from core.errors import RefusedError
from documents.models import Document

TEST_EVENT = "test"
LONGEST_URL = 1000


class Event(models.TextChoices):
    CLASSIFIED = "document.classified", _("A document was classified")
    CONFIRMED = "document.confirmed", _("A person confirmed a template")
    CORRECTED = "document.corrected", _("A person corrected a template")
    UNDONE = "document.decision_undone", _("A decision was undone")
    VALUES = "document.values_changed", _("A document's values were taken or changed")
    READY = "document.ready", _("A document became ready, or a ready one was corrected")


class Fault(models.TextChoices):
    """Why an attempt got no HTTP answer."""

    PRIVATE = "private_address", _("The address is not public")
    UNRESOLVED = "unresolved", _("The host name was not found")
    TIMEOUT = "timeout", _("No answer in time")
    TLS = "tls", _("The certificate or the TLS handshake failed")
    CONNECTION = "connection", _("The connection failed")
    SECRET = "undecryptable", _("Not sent: the secret cannot be decrypted")


class WebhookTarget(models.Model):
    url = models.CharField(max_length=LONGEST_URL)
    events = models.JSONField()
    encrypted_secret = models.TextField()  # Signing needs it whole, so it cannot be hashed.
    paused = models.BooleanField(default=False)
    resting_until = models.DateTimeField(default=timezone.now)  # It did not answer, so others go first.

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def secret(self) -> str:
        """The signing secret. Raises UndecryptableError if the installation lacks its key."""
        return decrypt(self.encrypted_secret)

    @secret.setter
    def secret(self, secret: str) -> None:
        self.encrypted_secret = encrypt(secret)

    @property
    def can_sign(self) -> bool:
        try:
            return bool(self.secret)
        except RefusedError:
            return False


class WebhookDelivery(models.Model):
    """One event for one target. It goes with its document."""

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # No constraint, or removing a target could fail a decision that is being announced at that moment.
    target = models.ForeignKey(
        WebhookTarget, models.CASCADE, related_name="deliveries", db_constraint=False, db_index=False
    )
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    event = models.CharField(max_length=40)
    body = models.TextField()  # The very text that every attempt signs and sends.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    state = models.CharField(max_length=9, choices=State, default=State.PENDING)
    queued_at = models.DateTimeField(default=timezone.now)  # When its day of attempts began.
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    http_status = models.PositiveSmallIntegerField(null=True)
    fault = models.CharField(max_length=16, choices=Fault, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["target", "state", "queued_at"]),
            models.Index(fields=["target", "created_at"]),
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def answer(self) -> str:
        """What its last attempt met, in words."""
        if not self.http_status:
            return self.get_fault_display()
        return f"HTTP {self.http_status} {responses.get(self.http_status, '')}".strip()
