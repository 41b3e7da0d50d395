from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from core.auditing.hashes import START


class Role(models.TextChoices):
    STAFF = "staff", _("Staff")
    ARCHIVIST = "archivist", _("Archivist")
    ADMIN = "admin", _("Administrator")


class Unit(models.Model):
    """A branch or a department. A document carries its unit's name, in this spelling."""

    name = models.CharField(_("name"), max_length=200, unique=True)
    key = models.TextField(unique=True)  # The name without case, accents or doubled spaces.

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    """Users are deactivated, never deleted, so that the audit log keeps its names."""

    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.STAFF)
    units = models.ManyToManyField(Unit, blank=True, related_name="users")  # None: no restriction.
    # Who the user is at an OpenID Connect provider. Both are empty for a local account.
    issuer = models.CharField(max_length=255, blank=True, default="", db_default="")
    subject = models.CharField(max_length=255, blank=True, default="", db_default="")
    # Raising it ends every session and reset link.
    session_epoch = models.PositiveIntegerField(default=0, db_default=0)
    reset_mailed_at = models.DateTimeField(null=True, blank=True)

    REQUIRED_FIELDS = ["role"]

    class Meta(AbstractUser.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["issuer", "subject"], condition=~models.Q(issuer=""), name="core_user_one_identity"
            )
        ]

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        """Extend Django's hash by `session_epoch`, so that raising it ends the user's sessions."""
        usual = super()._get_session_auth_hash(secret)  # type: ignore[misc]
        if not self.session_epoch:
            return usual
        return salted_hmac(
            "triagem.session", f"{usual}:{self.session_epoch}", secret, algorithm="sha256"
        ).hexdigest()

    @property
    def is_from_provider(self) -> bool:
        return bool(self.issuer)

    @property
    def has_second_factor(self) -> bool:
        return hasattr(self, "second_factor")

    @cached_property
    def unit_names(self) -> tuple[str, ...]:
        """The units that the user is confined to, read once for each request."""
        return tuple(self.units.values_list("name", flat=True))

    @property
    def is_confined(self) -> bool:
        return bool(self.unit_names)

    @property
    def is_admin(self) -> bool:
        """Whether the user manages the installation. A confined administrator only reviews and archives."""
        return self.role == Role.ADMIN and not self.is_confined

    @property
    def reviews_templates(self) -> bool:
        return self.role in (Role.STAFF, Role.ADMIN)

    @property
    def decides_retention(self) -> bool:
        return self.role in (Role.ARCHIVIST, Role.ADMIN)


class SecondFactor(models.Model):
    """A user's authenticator app and recovery codes."""

    user = models.OneToOneField(User, models.CASCADE, related_name="second_factor")
    secret = models.TextField()  # Encrypted.
    last_step = models.BigIntegerField()  # Codes up to this half-minute are spent.
    recovery_digests = models.JSONField(default=list)
    failures = models.PositiveIntegerField(default=0)  # Wrong codes since the last right one.
    paused_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.user_id)


class SignInPolicy(models.Model):
    """A single row: who needs a second factor, and whether the setup link is closed."""

    class Required(models.TextChoices):
        NOBODY = "nobody", _("Nobody: each user chooses")
        PASSWORDS = "passwords", _("Everyone who signs in with a password")
        EVERYONE = "everyone", _("Everyone, also after single sign-on")

    second_factor = models.CharField(max_length=16, choices=Required, default=Required.NOBODY)
    setup_closed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.second_factor

    @classmethod
    def current(cls) -> "SignInPolicy":
        return cls.objects.first() or cls()

    @classmethod
    def locked(cls) -> "SignInPolicy":
        """Hold the row until the transaction ends. Changes to who may sign in take turns on it."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]

    def requires_factor_of(self, user: User) -> bool:
        if self.second_factor == self.Required.PASSWORDS:
            return not user.is_from_provider
        return self.second_factor == self.Required.EVERYONE


class GroupMapping(models.Model):
    """Gives a role, units or both to whoever the identity provider reports in a group, address or domain."""

    class Kind(models.TextChoices):
        GROUP = "group", _("Group or app role")
        EMAIL = "email", _("Verified e-mail address")
        DOMAIN = "domain", _("Google Workspace domain")

    kind = models.CharField(max_length=8, choices=Kind)
    name = models.CharField(max_length=255)
    role = models.CharField(max_length=16, choices=Role, blank=True)
    unit = models.ForeignKey(Unit, models.PROTECT, null=True, blank=True, related_name="group_mappings")
    all_units = models.BooleanField(default=False)

    class Meta:
        ordering = ["kind", "name", "id"]

    def __str__(self) -> str:
        return self.name


class ApiToken(models.Model):
    """A user's API token. Only its digest is kept, with a few characters to recognise it by."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    label = models.CharField(_("label"), max_length=100, blank=True)
    hint = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    form_key = models.UUIDField(null=True, unique=True)  # The form that asked for it, which gets no second.

    def __str__(self) -> str:
        return f"{self.hint}…"

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class AuditEntry(models.Model):
    """Who did what. Entries carry ids, codes and class paths, never a document's text or file name."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None: the command line.
    action = models.CharField(max_length=40, db_index=True)
    subject = models.CharField(max_length=64, blank=True, db_index=True)
    details = models.JSONField(default=dict)
    # Set when it is recorded. The digest covers the uid, so that a copy of a row cannot pass for a new entry.
    uid = models.UUIDField(null=True, unique=True)
    digest = models.CharField(max_length=64, blank=True)
    # Set when it is linked. Not unique, so that a forged number shows in verification and stops no linking.
    sequence = models.PositiveBigIntegerField(null=True)
    previous = models.CharField(max_length=64, blank=True)
    hash = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["sequence", "id"], name="core_audit_chain_order")]

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"


class AuditHead(models.Model):
    """A single row: where the audit chain ends. It is kept apart so that a cut-off tail shows."""

    count = models.PositiveBigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=START)

    def __str__(self) -> str:
        return f"{self.count}:{self.hash}"


class Job(models.Model):
    """Work that is waiting, running or has failed. A finished job's row is deleted."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        FAILED = "failed", _("Failed")

    kind = models.CharField(max_length=40)
    subject = models.CharField(max_length=64, blank=True)
    queue = models.CharField(max_length=16)
    priority = models.SmallIntegerField(default=0)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_ends_at = models.DateTimeField(null=True)
    not_before = models.DateTimeField(default=timezone.now)
    error = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "state", "-priority", "id"]),
            models.Index(fields=["kind", "subject"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class Heartbeat(models.Model):
    """A row that a worker updates to show that it is alive, and deletes when it ends in good order."""

    id = models.UUIDField(primary_key=True)  # Host and pid come round again in containers.
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    queues = models.JSONField()
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"
