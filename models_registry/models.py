"""The registry's tables: templates, examples and signatures, runs, training texts and retention models."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import User
from models_registry.layout.match import Caution


def current_preprocessing() -> int:
    """The preprocessing version for a new row. Rows of earlier releases have the database's default, 1."""
    from models_registry import base  # It imports this module.

    return base.PREPROCESSING


class UnmergedClasses(models.Manager["TemplateClass"]):
    def get_queryset(self) -> models.QuerySet["TemplateClass"]:
        return super().get_queryset().filter(merged_into=None)


class TemplateClass(models.Model):
    """A node of the tree insurer / type / version. A document can belong to any node."""

    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    slug = models.CharField(max_length=100)
    name = models.CharField(max_length=100)
    path = models.CharField(max_length=700, unique=True)
    full_name = models.CharField(max_length=700)
    created_at = models.DateTimeField(default=timezone.now)
    archived = models.BooleanField(default=False)  # Neither matched nor offered; so is all below it.
    # A merged class leaves the tree, and its row stays so that its id still leads somewhere.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    revision = models.PositiveBigIntegerField(db_default=0, default=0)  # When its examples last changed.

    objects = UnmergedClasses()
    with_merged = models.Manager["TemplateClass"]()

    class Meta:
        ordering = ["path"]

    def __str__(self) -> str:
        return self.full_name


class ClassAlias(models.Model):
    """A former name of a class. It stands for one step of a path, so it serves all the paths below too."""

    parent = models.ForeignKey(TemplateClass, models.CASCADE, null=True, related_name="+")
    slug = models.CharField(max_length=100, db_index=True)
    template_class = models.ForeignKey(TemplateClass, models.CASCADE, related_name="aliases")
    path = models.CharField(max_length=700)  # As it was, to be shown.

    def __str__(self) -> str:
        return self.path


class Scheme(models.Model):
    """How a set of signatures was made. Signatures of different schemes are never compared."""

    method = models.CharField(max_length=16)
    hashes = models.PositiveSmallIntegerField()
    seed = models.PositiveIntegerField()
    preprocessing = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.method}/{self.hashes}/{self.seed}/{self.preprocessing}"


class BaseState(models.Model):
    """The one row by which a process notices that another has changed the base."""

    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="+")
    building = models.ForeignKey(Scheme, models.PROTECT, null=True, related_name="+")  # During a rebuild.
    caution = models.CharField(max_length=10, default=Caution.BALANCED.value)
    spot_check_share = models.FloatField(default=0)
    revision = models.PositiveBigIntegerField(default=0)  # Grows with every change.
    epoch = models.UUIDField(default=uuid.uuid4)  # Changes with anything but an addition.
    # The last revision that changed more than one example, and the last that has been followed by marking
    # the waiting documents that it can affect.
    overhauled = models.PositiveBigIntegerField(db_default=0, default=0)
    followed = models.PositiveBigIntegerField(db_default=0, default=0)
    # The oldest preprocessing that may have made a summary which a document keeps.
    summaries = models.PositiveSmallIntegerField(default=current_preprocessing, db_default=1)

    def __str__(self) -> str:
        return f"revision {self.revision}"


class Example(models.Model):
    """A redacted document that a person has classed. It knows the document only by an opaque id."""

    document_id = models.UUIDField(unique=True)
    template_class = models.ForeignKey(TemplateClass, models.PROTECT, related_name="examples")
    summary = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.document_id)


class Signature(models.Model):
    """An example's fingerprint under one scheme."""

    example = models.ForeignKey(Example, models.CASCADE, related_name="signatures")
    scheme = models.ForeignKey(Scheme, models.CASCADE, related_name="signatures")
    revision = models.PositiveBigIntegerField()
    values = models.BinaryField()  # Little-endian 32-bit integers.
    detail = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["example", "scheme"], name="one_signature_a_scheme")]
        indexes = [models.Index(fields=["scheme", "revision"])]

    def __str__(self) -> str:
        return f"{self.example_id} in {self.scheme_id}"


class AbstractRun(models.Model):
    """Background work with options, progress and a result."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    kind = models.CharField(max_length=32, db_index=True)
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    progress = models.FloatField(default=0)  # From 0 to 1.
    result = models.JSONField(null=True)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Evaluation(AbstractRun):
    """One run of a report or a rebuild, kept as history. It holds figures and ids, never text."""


class TrainingText(models.Model):
    """A redacted text with a person's label. To the registry, a label and a document are opaque ids."""

    key = models.CharField(max_length=64, unique=True)  # The same row imported again has the same key.
    document_id = models.UUIDField(null=True, unique=True)  # None for imported history.
    label = models.PositiveBigIntegerField(db_index=True)
    text = models.TextField()
    preprocessing = models.PositiveSmallIntegerField(default=current_preprocessing, db_default=1)
    held_out = models.BooleanField(null=True)  # None until its words change: see `holdout`.
    date = models.DateField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        # Workers list all texts after each decision, and this spares them reading the texts themselves.
        indexes = [models.Index(fields=["label", "created_at", "preprocessing", "document_id"])]

    def __str__(self) -> str:
        return self.key


class ModelVersion(models.Model):
    """One training of a retention model, and what it left. Its figures hold ids, never text."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Training")
        DONE = "done", _("Trained")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    automatic = models.BooleanField(default=False)
    after_a_fall = models.BooleanField(default=False, db_default=False)  # In archivists' agreement.
    restarts = models.PositiveSmallIntegerField(default=0, db_default=0)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    settings = models.JSONField()  # The seed is among them.
    fingerprint = models.CharField(max_length=64, blank=True)  # Of the labelled texts that it learned from.
    preprocessing = models.PositiveSmallIntegerField(default=current_preprocessing, db_default=1)  # Of those.
    trained_on = models.PositiveIntegerField(default=0)
    curves = models.JSONField(default=list)  # An entry an epoch.
    figures = models.JSONField(null=True)  # On the held-out texts of the day; None if there were none.
    verdict = models.JSONField(default=dict)  # Why it did or did not go live by itself.
    problem = models.CharField(max_length=20, blank=True)  # Why it failed.
    file = models.CharField(max_length=100, blank=True)  # A name in the default storage.
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    promoted_at = models.DateTimeField(null=True)  # A rollback clears it, and returns to the latest left.

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"version {self.pk}"


class ModelState(models.Model):
    """The one row that says which retention model serves, and how."""

    live = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")
    cautious = models.BooleanField(default=True)
    retrain_after = models.PositiveIntegerField(default=200)  # New decisions; 0 means never.
    counting_since = models.DateTimeField(null=True)  # When a training last began, however it ended.

    def __str__(self) -> str:
        return f"serving {self.live_id}"
