"""What a record's term depends on besides its rule: its dossier, override, events and legal holds.

These rows are written under `lock_custody`, which erasure also takes, so none can outlive its document. They
have no foreign key to it in the database: on PostgreSQL that check would wait for an erasure that is itself
waiting for the lock.
"""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import Unit, User
from documents.models import Document
from documents.processes import LONGEST_NUMBER as LONGEST_NUMBER
from documents.retention.custody.terms import State, Term
from documents.retention.models import Destination, Rule
from models_registry.models import TemplateClass


class Custody(models.Model):
    """What archivists have set for one document, and its term as last computed.

    The stored term serves lists and charts. Whatever deletes a document computes it afresh.
    """

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="custody", db_constraint=False
    )
    # An opaque key, the same for all the members of a dossier. Empty for a record that is in none.
    dossier = models.CharField(max_length=LONGEST_NUMBER, blank=True, db_index=True)
    dossier_number = models.CharField(max_length=LONGEST_NUMBER, blank=True)  # As it was written.
    dossier_by_person = models.BooleanField(default=False)  # An archivist placed it: no field moves it.
    dossier_by_sender = models.BooleanField(default=False, db_default=False)  # Its sender named its process.
    # The member's own number and who gave it, by which later records find it. A process has no issuer.
    number_key = models.CharField(max_length=LONGEST_NUMBER, blank=True, db_default="")
    issuer = models.ForeignKey(
        TemplateClass, models.SET_NULL, null=True, related_name="+", db_constraint=False
    )
    in_process = models.BooleanField(default=False, db_default=False)
    # Its dossier holds several issuers' records, and no archivist has said that they are one case.
    mixed = models.BooleanField(default=False, db_default=False)

    override_until = models.DateField(null=True)
    override_permanent = models.BooleanField(default=False)
    override_reason = models.TextField(blank=True)
    override_rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="+")
    override_replaces = models.DateField(null=True)  # The date that the rule gave at the time.
    override_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    former_date = models.DateField(null=True)  # A later date that the document had, which still counts.

    outdated = models.BooleanField(default=False)  # A job has yet to compute the fields below again.
    state = models.CharField(max_length=10, choices=State, default=State.NO_RULE)
    current_ends_on = models.DateField(null=True)
    ends_on = models.DateField(null=True)
    destination = models.CharField(max_length=12, choices=Destination, blank=True)
    awaited = models.CharField(max_length=500, blank=True)
    suspended_days = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["state", "destination", "ends_on", "document", "outdated", "mixed"]),
            models.Index(fields=["document", "dossier", "ends_on"], name="custody_in_brief"),
            models.Index(fields=["document"], name="outdated_terms", condition=models.Q(outdated=True)),
            models.Index(fields=["number_key", "issuer", "in_process", "dossier"], name="dossier_numbers"),
            models.Index(fields=["dossier"], name="mixed_dossiers", condition=models.Q(mixed=True)),
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def term(self) -> Term:
        dates = self.current_ends_on, self.ends_on
        return Term(State(self.state), *dates, self.destination, self.awaited, self.suspended_days)


class Event(models.Model):
    """Something that happened on a date and may start a period, such as the end of a policy's cover."""

    class State(models.TextChoices):
        PROPOSED = "proposed", _("Proposed")  # By a field's value. It starts nothing.
        RECORDED = "recorded", _("Recorded")
        WITHDRAWN = "withdrawn", _("Withdrawn")  # Kept, so that it is not proposed again.

    document = models.ForeignKey(Document, models.CASCADE, related_name="events", db_constraint=False)
    name = models.CharField(max_length=500)
    date = models.DateField()
    state = models.CharField(max_length=9, choices=State, default=State.RECORDED, db_index=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-date", "-id"]
        indexes = [models.Index(fields=["state", "document"])]

    def __str__(self) -> str:
        return str(self.pk)


class Hold(models.Model):
    """A legal hold. Until it is released, its documents and their dossiers cannot be deleted in any way."""

    reason = models.TextField()
    placed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    placed_at = models.DateTimeField(default=timezone.now)
    released_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    released_at = models.DateTimeField(null=True)
    release_reason = models.TextField(blank=True)
    # The units of the confined user who wrote in it last. With none, only unconfined users may read it.
    units = models.ManyToManyField(Unit, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return str(self.pk)


class HeldDocument(models.Model):
    hold = models.ForeignKey(Hold, models.CASCADE, related_name="held")
    document = models.ForeignKey(Document, models.CASCADE, related_name="held_by", db_constraint=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hold", "document"], name="held_once")]

    def __str__(self) -> str:
        return f"{self.hold_id}: {self.document_id}"


class Criterion(models.Model):
    """A person or a search whose documents a hold covers, whenever they come.

    Its words are personal data. They are in this row alone, which goes when the hold is released.
    """

    hold = models.ForeignKey(Hold, models.CASCADE, related_name="criteria")
    person = models.CharField(max_length=200, blank=True)
    any_order = models.BooleanField(default=False)
    filters = models.JSONField(default=dict)  # Without a person: see `matching.stored_filters`.

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.pk)


class Drop(models.Model):
    """Why a hold stopped standing for a person or a search. The words themselves are not kept."""

    hold = models.ForeignKey(Hold, models.CASCADE, related_name="dropped")
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.pk)


class Clearance(models.Model):
    """An archivist's finding that no hold concerns a document which could not be searched whole."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="clearance", db_constraint=False
    )
    up_to = models.PositiveBigIntegerField()  # The newest criterion that the archivist was shown.
    digest = models.CharField(max_length=64, blank=True)  # Of the reading that the index had then.
    reason = models.TextField()

    def __str__(self) -> str:
        return str(self.pk)


class FieldUse(models.Model):
    """Which fields of a class, and of those below it, propose an event and give the dossier's number."""

    template_class = models.OneToOneField(TemplateClass, models.PROTECT, related_name="+")
    event_field = models.CharField(max_length=60, blank=True)
    event_name = models.CharField(max_length=500, blank=True)
    dossier_field = models.CharField(max_length=60, blank=True)

    def __str__(self) -> str:
        return str(self.template_class_id)
