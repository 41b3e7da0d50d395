import uuid
from typing import NotRequired, TypedDict

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import User
from documents.reading import MAX_PAGES, MESSAGES, PAGED, Kind, Reading
from documents.reasons import message_for
from models_registry.models import TemplateClass


class Status(models.TextChoices):
    QUEUED = "queued", _("Queued")
    ACCEPTED = "accepted", _("Accepted")
    REVIEW = "review", _("Needs review")
    UNKNOWN = "unknown", _("Unknown template")
    UNREADABLE = "unreadable", _("Unreadable")
    CONFIRMED = "confirmed", _("Confirmed")
    RETENTION_ONLY = "retention_only", _("Retention only")  # Read or not: its reason says which.


UNSURE = (Status.REVIEW, Status.UNKNOWN)
NEEDS_A_PERSON = (*UNSURE, Status.UNREADABLE)
CLASSIFIED = (Status.ACCEPTED, Status.CONFIRMED)

NEVER_OUTDATED = 2**62
"""A `base_revision` that no base reaches: a reviewer left the document out of its group, so it waits for
a person and is not scored again."""


# Written out, since SQLite would not use its partial index for a query with a parameter in a function.
HAS_STARTS = models.Q(
    models.Func("bundle_starts", template="%(expressions)s <> '[]'", output_field=models.BooleanField())
)


class OutsideTheBin(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().filter(binned_at=None)


class Document(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    sha256 = models.CharField(max_length=64, db_index=True)  # Each unit that sends the bytes has a document.
    size = models.PositiveBigIntegerField()
    filename = models.CharField(max_length=255)
    kind = models.CharField(max_length=4, choices=[(k.value, k.name) for k in Kind], default=Kind.PDF.value)
    retention_only = models.BooleanField(default=False)  # It skips matching and review, as unpaged kinds do.
    source_path = models.CharField(_("source path"), max_length=1024, blank=True)
    external_id = models.CharField(_("external id"), max_length=200, blank=True, db_index=True)
    unit = models.CharField(_("unit"), max_length=200, blank=True, db_index=True)  # A `Unit`'s name.
    date = models.DateField(_("date"), null=True, blank=True)  # The document's own; never the upload's.
    uploaded_at = models.DateTimeField(default=timezone.now, db_index=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    page_count = models.PositiveIntegerField(default=0)
    unlocked = models.BooleanField(default=False)  # A decrypted working copy is stored beside the original.

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    reason = models.CharField(max_length=32, default="queued")
    # The class that a person chose, or else the best candidate.
    template_class = models.ForeignKey(TemplateClass, models.PROTECT, null=True, related_name="documents")
    confidence = models.FloatField(default=0)
    version = models.PositiveIntegerField(default=1)  # Grows whenever the four fields above change.
    # The base that it was last scored against; 0 on an accepted document asks for it to be scored again.
    base_revision = models.PositiveBigIntegerField(default=0)

    scanned = models.BooleanField(default=False)  # Its text came from OCR.
    group = models.UUIDField(null=True, db_index=True)  # Shared by waiting documents that are alike.
    # The first pages of the several documents that it seems to hold; None until it has been checked.
    bundle_starts = models.JSONField(null=True)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="parts")  # Its bundle.

    claimed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    claimed_until = models.DateTimeField(null=True)

    added_terms = models.JSONField(default=list)
    released_terms = models.JSONField(default=list)

    binned_at = models.DateTimeField(null=True)
    binned_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    binned_example = models.BooleanField(null=True)  # It was an example, and is one again when restored.
    restored = False  # On the object that an upload returns, if that took it out of the bin.
    just_stored = False  # On the object that an upload answers with: it can have no values or history yet.

    objects = OutsideTheBin()
    with_binned = models.Manager["Document"]()

    class Meta:
        # Each ends in the list's order, so that a filtered page is read straight from it.
        indexes = [
            models.Index(fields=["status", "uploaded_at", "id"]),
            models.Index(fields=["template_class", "uploaded_at", "id"]),
            models.Index(fields=["unit", "uploaded_at", "id"]),
            models.Index(fields=["unit", "status", "uploaded_at", "id"]),
            models.Index(fields=["unit", "template_class"]),  # For counting.
            models.Index(fields=["reason", "uploaded_at", "id"]),
            models.Index(fields=["date", "id"]),
            models.Index(fields=["status", "base_revision"]),
            # What the gate and the queues ask of a document that they reach by its id, without its wide row.
            models.Index(
                fields=["id", "binned_at", "unit", "status", "uploaded_at", "template_class"],
                name="document_in_brief",
            ),
            models.Index(fields=["binned_at"], name="the_bin", condition=models.Q(binned_at__isnull=False)),
            models.Index(fields=["uploaded_at", "id"], name="suspected_bundles", condition=HAS_STARTS),
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def message(self) -> str:
        if self.kind in MESSAGES and self.reason == Status.RETENTION_ONLY:
            return str(_("It is an e-mail message. Its attachments are documents of their own."))
        return message_for(self.reason)

    @property
    def is_unreadable(self) -> bool:
        aside = self.status == Status.RETENTION_ONLY
        return self.status == Status.UNREADABLE or (aside and self.reason != Status.RETENTION_ONLY)

    @property
    def settled_class(self) -> TemplateClass | None:
        """Its class if that was accepted or confirmed, and None while it is only a candidate."""
        return self.template_class if self.status in CLASSIFIED else None

    @property
    def settled_class_id(self) -> int | None:
        return self.template_class_id if self.status in CLASSIFIED else None

    @property
    def has_pages(self) -> bool:
        """Whether it is of a kind that can have a template."""
        return self.kind in PAGED

    def shown_pages(self) -> range:
        return range(1, min(self.page_count, MAX_PAGES) + 1)

    def shown_lines(self) -> list[str]:
        """The text that stands in for pages where there are none."""
        stored = Extraction.objects.filter(document=self).values_list("reading", flat=True).first()
        reading = Reading.from_json(stored) if stored else Reading()
        return [line.text for line in reading.lines + reading.left_out]


class Extraction(models.Model):
    """What was read from a document, and its automatic redaction. Kept apart so that lists stay light."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="extraction")
    reading = models.JSONField()
    summary = models.JSONField(null=True)  # None when the file has a problem.

    def __str__(self) -> str:
        return str(self.pk)


class Prediction(models.Model):
    """What the product said. Rows are only ever added."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="predictions")
    version = models.PositiveIntegerField()  # The document's version that first showed it.
    status = models.CharField(max_length=16, choices=Status)
    reason = models.CharField(max_length=32)
    template_class = models.ForeignKey(TemplateClass, models.PROTECT, null=True, related_name="+")
    confidence = models.FloatField()
    # Best first: {"class_id", "document_id" (of the class's nearest example), "similarity"}.
    candidates = models.JSONField(default=list)
    spot_check = models.CharField(max_length=8, blank=True)  # A SpotCheck value, if it was drawn for one.
    deviation = models.PositiveBigIntegerField(null=True, db_index=True)
    scheme = models.CharField(max_length=40, blank=True)
    read_ms = models.FloatField(null=True)  # None when the document was only scored again.
    match_ms = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.document_id} v{self.version}"


class Before(TypedDict):
    """What undoing a decision puts back. Decisions of earlier releases may lack the optional keys."""

    status: str
    reason: str
    template_class_id: int | None
    confidence: float
    enrolled: bool  # The document was already an example.
    group: NotRequired[str | None]
    with_group: NotRequired[bool]  # It was decided together with its group.
    created: NotRequired[list[int]]  # The classes that the decision made.
    others: NotRequired[list[int]]  # On a group's first decision: the rest of them...
    left_out: NotRequired[list[str]]  # ...and the documents that the reviewer took out.


class Decision(models.Model):
    """A person's choice of class."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="decisions")
    version = models.PositiveIntegerField()  # The document's version that it made.
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    template_class = models.ForeignKey(TemplateClass, models.PROTECT, related_name="+")
    prediction = models.ForeignKey(Prediction, models.SET_NULL, null=True, related_name="+")  # The one seen.
    enrolled = models.BooleanField()
    before: "models.JSONField[Before, Before]" = models.JSONField()
    standing = models.BooleanField(default=True)  # Neither undone nor replaced by a later decision.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.document_id} v{self.version}"


class Coverage(models.TextChoices):
    WAITING = "waiting"
    COMPLETE = "complete"
    PARTIAL = "partial"
    NO_TEXT = "no_text"


class SearchEntry(models.Model):
    """A document's row in the full-text index. Ids follow the order of upload.

    On SQLite, a migration that rebuilds this table drops the index's triggers and must create them again.
    """

    document = models.OneToOneField(Document, models.CASCADE, related_name="search_entry")
    coverage = models.CharField(max_length=8, choices=Coverage, default=Coverage.WAITING, db_index=True)
    digest = models.CharField(max_length=64, blank=True)  # Of the reading that the pages belong to.
    next_page = models.PositiveIntegerField(default=1)
    has_gaps = models.BooleanField(default=False)
    words = models.TextField()
    scans_left = models.JSONField(null=True)  # The pages that OCR has yet to look at.
    properties_due = models.BooleanField(null=True)  # A job has yet to index what is on no page.

    class Meta:
        indexes = [
            models.Index(fields=["document"], name="properties_due", condition=models.Q(properties_due=True))
        ]

    def __str__(self) -> str:
        return str(self.document_id)


class Passage(models.Model):
    """A page as it is printed, for snippets. Page 0 holds searchable text that is on no page."""

    entry = models.ForeignKey(SearchEntry, models.CASCADE, related_name="passages", db_index=False)
    page = models.PositiveIntegerField()
    words = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "page"], name="one_passage_a_page")]

    def __str__(self) -> str:
        return f"{self.entry_id} p{self.page}"


class BulkDecision(models.Model):
    """A person's choice of class for more documents than a request has time for. Deleted when done."""

    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    items = models.JSONField()  # [document id, the version seen, class id]
    done = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.pk)


class Leftover(models.Model):
    """An erased document whose files have yet to be deleted."""

    document_id = models.UUIDField(primary_key=True)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return str(self.pk)


class WatchedFolder(models.Model):
    """A folder that keeps copies of the files taken from it, which an erasure must reach."""

    path = models.CharField(max_length=1024, primary_key=True)

    def __str__(self) -> str:
        return self.path
