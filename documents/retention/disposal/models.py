"""Disposal batches and their records.

A batch outlives its records, so it names documents by id alone and keeps rules as text.
"""

import datetime
import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from core.models import Unit, User
from documents.access import visible
from documents.models import Document
from documents.retention.custody import dates
from documents.retention.models import Rule


class Organisation(models.Model):
    """The one row that holds the organisation's details for the disposal papers."""

    name = models.CharField(_("name of the organisation"), max_length=200)
    unit = models.CharField(_("unit that keeps the records"), max_length=200, blank=True)
    city = models.CharField(_("city"), max_length=100, blank=True)
    committee = models.CharField(_("appraisal committee"), max_length=300, blank=True)
    signers = models.TextField(_("signers"), max_length=2000, blank=True)  # "Name; title" on each line.
    gazette = models.CharField(_("official gazette"), max_length=200, blank=True)
    notice_by_default = models.BooleanField(_("new batches need a public notice"), default=False)
    wait_days = models.PositiveSmallIntegerField(
        _("days to wait after a notice"),
        default=45,
        validators=[MinValueValidator(1), MaxValueValidator(365)],
    )

    def __str__(self) -> str:
        return self.name

    @classmethod
    def current(cls) -> "Organisation":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def signatures(self) -> list[tuple[str, str]]:
        lines = (line.partition(";") for line in self.signers.splitlines() if line.strip())
        return [(name.strip(), title.strip()) for name, _mark, title in lines]


class Batch(models.Model):
    """Records that are eliminated together, once a second person has approved."""

    class State(models.TextChoices):
        DRAFT = "draft", pgettext_lazy("batch", "Draft")
        SUBMITTED = "submitted", pgettext_lazy("batch", "Awaits approval")
        APPROVED = "approved", pgettext_lazy("batch", "Approved")
        EXECUTING = "executing", pgettext_lazy("batch", "Being executed")
        DONE = "done", pgettext_lazy("batch", "Executed")
        CANCELLED = "cancelled", pgettext_lazy("batch", "Cancelled")

    state = models.CharField(max_length=9, choices=State, default=State.DRAFT)
    # Grows with every step, so that a stale page is refused.
    version = models.PositiveIntegerField(default=1)
    # Given at the first submission and never taken back, so that the numbers have no gaps.
    year = models.PositiveSmallIntegerField(null=True)
    number = models.PositiveIntegerField(null=True)
    with_notice = models.BooleanField()
    organisation = models.JSONField(null=True)  # As it was at submission.
    preparers = models.ManyToManyField(User, related_name="+")  # None of them may approve it.

    drafted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    drafted_at = models.DateTimeField(default=timezone.now)
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    submitted_at = models.DateTimeField(null=True)
    returned_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    return_reason = models.TextField(blank=True)  # It may speak of a record, so it lasts only for the draft.
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    approved_at = models.DateTimeField(null=True)
    published_on = models.DateField(null=True)
    published_in = models.CharField(max_length=300, blank=True)
    executed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    executed_at = models.DateTimeField(null=True)
    accepted_losses = models.JSONField(default=list)  # The ids of classes that may lose their last example.
    cancelled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["year", "number"], name="one_batch_a_number")]

    def __str__(self) -> str:
        return f"{self.number}/{self.year}" if self.number else f"#{self.pk}"

    @property
    def title(self) -> str:
        text = gettext("Batch %(number)s") if self.number else gettext("Draft %(number)s")
        return text % {"number": self}

    @property
    def issuer(self) -> Organisation:
        return Organisation(**self.organisation) if self.organisation else Organisation.current()

    @property
    def is_open(self) -> bool:
        """Whether nothing has been destroyed yet, so that the batch can still be cancelled."""
        return self.state in (self.State.DRAFT, self.State.SUBMITTED, self.State.APPROVED)

    @property
    def wait_ends_on(self) -> datetime.date | None:
        """The last day for objections. The day of publication does not count."""
        return self.published_on and self.published_on + datetime.timedelta(self.issuer.wait_days)

    @property
    def awaits_notice(self) -> bool:
        last_day = self.wait_ends_on
        return self.with_notice and (last_day is None or dates.today() <= last_day)

    def listed(self) -> models.QuerySet["Item"]:
        return self.items.filter(state=Item.State.LISTED)


class Line(models.Model):
    """One rule's row in a batch's papers."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="lines")
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="+")
    code = models.CharField(max_length=200)
    subject = models.TextField()  # The full path: many rules share their last part.
    edition = models.CharField(max_length=200)
    remarks = models.CharField(max_length=300, blank=True)
    approved = models.JSONField(null=True)  # The rule's terms, and the notes that the approver acknowledged.

    def __str__(self) -> str:
        return self.code


class Spared(models.TextChoices):
    """Why a batch did not eliminate one of its records."""

    ERASED = "erased", _("It was erased outside this batch.")
    HOLD = "hold", _("It is under a legal hold.")
    RULE = "rule", _("Its rule is no longer the one that the batch lists.")
    TERMS = "terms", _("Its rule's terms or notes changed after the approval.")
    NOT_DUE = "not_due", _("It is no longer due for elimination.")
    OVERRIDE = "override", _("It is due only through an override that the approver did not see.")
    EXAMPLE = "example", _("It became its template's last example after the execution was ordered.")
    OBJECTION = "objection", _("It was taken out after an objection.")
    QUESTION = "question", _("A question about its retention waits for an archivist.")
    PAGES = "pages", _("A PDF with the same pages is on hold or kept for ever.")
    UNSEARCHED = "doubt", _("A legal hold may cover it.")
    MOVED = "moved", _("It is no longer in a unit of the person who ordered the execution.")


class Item(models.Model):
    """A record in a batch, and all that is left of it afterwards.

    The SHA-256 is not kept, because it would tie this row to any copy of the file and so to a person. Nor is
    the unit's name, which may be a person's: the link ends when its `Unit` is removed.
    """

    class State(models.TextChoices):
        LISTED = "listed"
        SPARED = "spared"
        ELIMINATED = "eliminated"
        RELEASED = "released"  # Its batch was cancelled.

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items")
    line = models.ForeignKey(Line, models.CASCADE, related_name="items")
    document_id = models.UUIDField(db_index=True)
    state = models.CharField(max_length=10, choices=State, default=State.LISTED)
    spared = models.CharField(max_length=9, choices=Spared, blank=True)
    by_override = models.BooleanField(default=False)  # The approver acknowledged its override.
    year = models.PositiveSmallIntegerField(null=True)  # See `drafts._record_years`.
    size = models.PositiveBigIntegerField()
    pages = models.PositiveIntegerField()
    class_path = models.TextField(blank=True)
    eliminated_at = models.DateTimeField(null=True)
    # Set when the document is erased. Until then, the document's own unit counts.
    unit = models.ForeignKey(Unit, models.SET_NULL, null=True, related_name="+", db_constraint=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["document_id"], condition=models.Q(state="listed"), name="in_one_open_batch"
            )
        ]

    def __str__(self) -> str:
        return str(self.document_id)


def items_for(viewer: User | None) -> models.QuerySet[Item]:
    """The items whose document the viewer sees, or would see had it not been erased."""
    if viewer is None or not viewer.is_confined:
        return Item.objects.all()
    stored = visible(viewer, Document.with_binned).filter(pk=models.OuterRef("document_id"))
    return Item.objects.filter(models.Exists(stored) | models.Q(unit__name__in=viewer.unit_names))


def batches_for(viewer: User | None) -> models.QuerySet[Batch]:
    """The batches that the viewer may see.

    A batch's papers count all its records, so a confined user sees it only if all are theirs.
    """
    if viewer is None or not viewer.is_confined:
        return Batch.objects.all()
    items = Item.objects.filter(batch=models.OuterRef("pk"))
    others = items.filter(~models.Exists(items_for(viewer).filter(pk=models.OuterRef("pk"))))
    return Batch.objects.filter(~models.Exists(others), models.Exists(items) | models.Q(drafted_by=viewer))


def eliminated(document_id: uuid.UUID, viewer: User | None = None) -> Item | None:
    """What is left of a record that a batch destroyed. Its `line` describes the rule."""
    items = items_for(viewer).filter(document_id=document_id, state=Item.State.ELIMINATED)
    return items.select_related("batch", "line").first()


def in_open_batch() -> models.Q:
    """A filter for the documents that an open batch lists.

    It fits any model with a document's primary key.
    """
    return models.Q(pk__in=Item.objects.filter(state=Item.State.LISTED).values("document_id"))
