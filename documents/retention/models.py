"""The schedule's editions and rules, each document's record, and archivists' decisions on records."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import User
from documents.models import Document
from models_registry.models import TemplateClass


class Edition(models.Model):
    """One published version of a schedule. Codes mean nothing outside their edition."""

    name = models.CharField(_("name"), max_length=200, unique=True)
    retired = models.BooleanField(default=False)  # Its rules are no longer suggested or chosen.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class Destination(models.TextChoices):
    ELIMINATION = "elimination", _("Elimination")
    PERMANENT = "permanent", _("Permanent custody")


TERMS = (
    *("current_months", "current_event", "intermediate_months", "intermediate_event"),
    *("destination", "suspended_by_holds"),
)
"""The fields of a rule that a record's dates follow from."""


class Rule(models.Model):
    """A row of a schedule.

    A phase lasts its months from its event. With an event and no months, it ends on the event; months that
    are not known are None, never 0.
    """

    edition = models.ForeignKey(Edition, models.PROTECT, related_name="rules")
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    code = models.CharField(_("code"), max_length=200)
    subject = models.CharField(_("subject"), max_length=1000)
    full_path = models.TextField()  # The subjects from the top down, with " > " between.
    heading = models.BooleanField(_("heading only"), default=False)
    current_months = models.PositiveSmallIntegerField(null=True, blank=True)
    current_event = models.CharField(max_length=500, blank=True)
    intermediate_months = models.PositiveSmallIntegerField(null=True, blank=True)
    intermediate_event = models.CharField(max_length=500, blank=True)
    destination = models.CharField(_("destination"), max_length=12, choices=Destination, blank=True)
    suspended_by_holds = models.BooleanField(default=False)  # Days under a hold do not count in its periods.
    notes = models.TextField(_("notes"), blank=True)
    scope_note = models.TextField(_("scope note"), blank=True)
    # A period or the destination is missing or was not understood. Such a rule never leads to disposal.
    to_complete = models.BooleanField(default=False)

    class Meta:
        ordering = ["edition_id", "code"]
        constraints = [models.UniqueConstraint(fields=["edition", "code"], name="one_code_an_edition")]

    def __str__(self) -> str:
        return self.code if self.code == self.subject else f"{self.code} {self.subject}"


class RuleChange(models.Model):
    """An entry in a rule's history."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="changes")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    changes = models.JSONField()  # {field: [before, after]}
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.rule_id} at {self.at}"


class Equivalence(models.Model):
    """Where a rule's records go in a new edition, once a person has reviewed it."""

    old = models.ForeignKey(Rule, models.CASCADE, related_name="equivalences")
    edition = models.ForeignKey(Edition, models.CASCADE, related_name="+")
    new = models.ForeignKey(Rule, models.CASCADE, null=True, related_name="+")
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    applied_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["old", "edition"], name="one_equivalence_an_edition")]

    def __str__(self) -> str:
        return f"{self.old_id} to {self.new_id}"


class ClassRule(models.Model):
    """An archivist's standing approval of a rule for a template class and those below it."""

    template_class = models.OneToOneField(TemplateClass, models.PROTECT, related_name="+")
    rule = models.ForeignKey(Rule, models.PROTECT, related_name="+")
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    approved_at = models.DateTimeField(default=timezone.now)
    batch = models.UUIDField(null=True)  # Of the decision that it was made with, whose undo takes it back.

    def __str__(self) -> str:
        return f"{self.template_class_id}: {self.rule_id}"


class Source(models.TextChoices):
    MODEL = "model", _("The trained model")
    SIMILAR = "similar", _("Similar confirmed records")
    TEMPLATE = "template", _("Decisions on documents of the same template")
    SCOPE_NOTES = "scope_notes", _("The schedule's own wording")
    FALLBACK = "fallback", _("Nothing fitted, so the longest usual period")


GUESS_BELOW = 0.3
"""A suggestion is only a guess unless some rule reaches this probability, the suggested one or another."""


class Record(models.Model):
    """A document's place in the schedule. Only a person, or an approval for its class, sets `rule`."""

    # Written under `lock_custody`, so with no foreign key in the database: see custody/models.py.
    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="record", db_constraint=False
    )
    version = models.PositiveIntegerField(default=1)  # Grows with every decision and undo.
    created_at = models.DateTimeField(default=timezone.now)

    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="records")
    by_class_rule = models.BooleanField(default=False)
    confirmed_at = models.DateTimeField(null=True)

    suggested = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="+")
    source = models.CharField(max_length=12, choices=Source, blank=True)
    confidence = models.FloatField(null=True)  # None where the source gives no probability.
    # {"alternatives": [[rule id, confidence or None]], "words": [...], "model": id, "cautious": bool,
    #  "agreeing": [further sources], "template": id}
    evidence = models.JSONField(default=dict)
    suggested_at = models.DateTimeField(null=True)
    unfamiliar = models.BooleanField(default=False, db_default=False)  # Its text is unlike anything decided.
    # Its suggestion was made before a correction on an alike record, and is being renewed.
    behind = models.BooleanField(default=False, db_default=False)
    group = models.CharField(max_length=33, blank=True, db_default="")  # Shared by alike waiting records.
    closeness = models.FloatField(null=True)  # To its group, from 0 to 1. None until it has been placed.

    class Meta:
        indexes = [
            *(models.Index(fields=["rule", name]) for name in ("created_at", "suggested_at", "document")),
            models.Index(fields=["rule", "group", "closeness", "document", "unfamiliar", "behind"]),
            models.Index(fields=["document", "rule", "created_at"], name="record_in_brief"),
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def is_stranger(self) -> bool:
        """Whether its text is unlike every decided one, so that nothing supports its suggestion."""
        return self.unfamiliar or self.source == Source.FALLBACK

    @property
    def is_guess(self) -> bool:
        """Whether its suggestion is too weak to be preselected, or confirmed in bulk."""
        chances = [self.confidence, *(chance for _rule, chance in self.evidence.get("alternatives", ()))]
        return self.is_stranger or max(filter(None, chances), default=1) < GUESS_BELOW

    @property
    def is_awaited(self) -> bool:
        """Whether it has no suggestion yet, or one that a correction is likely to overturn."""
        return not self.rule_id and (self.behind or (not self.source and self.closeness is None))

    @property
    def agreeing_sources(self) -> list[str]:
        return [str(Source(source).label) for source in self.evidence.get("agreeing", ())]


class News(models.IntegerChoices):
    """Whether a decision has yet to be followed by new suggestions for alike records, and its kind."""

    NONE = 0
    AGREEMENT = 1
    CORRECTION = 2  # Also an undo, and the first decision on a kind of text.


class RetentionDecision(models.Model):
    """An archivist's choice of a rule for one record. It is `standing` until it is undone or replaced."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="decisions")
    rule = models.ForeignKey(Rule, models.PROTECT, related_name="+")
    suggested = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="+")
    source = models.CharField(max_length=12, choices=Source, blank=True)
    reason = models.TextField(blank=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    batch = models.UUIDField(db_index=True)  # Decisions made together are undone together.
    before = models.JSONField()  # What undo restores.
    standing = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    undone_at = models.DateTimeField(null=True)
    # It came with a group, and its record was not in the sample. It teaches nothing.
    unseen = models.BooleanField(default=False, db_default=False)
    news = models.PositiveSmallIntegerField(choices=News, default=News.NONE, db_default=0, db_index=True)

    def __str__(self) -> str:
        return f"{self.record_id}: {self.rule_id}"


class LeftOut(models.Model):
    """An archivist gave a group this rule, and left this record out of it."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="left_out")
    rule = models.ForeignKey(Rule, models.CASCADE, related_name="+")
    batch = models.UUIDField(db_index=True)

    def __str__(self) -> str:
        return f"{self.record_id}: not {self.rule_id}"


class Tally(models.Model):
    """A count, made in the background, of what a change of rules would do. It holds only ids and dates."""

    place = models.CharField(max_length=200)
    key = models.CharField(max_length=32)
    rules = models.JSONField()  # {a rule's id: the id and terms of what would take its place}
    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)
    last = models.UUIDField(null=True)  # The records are taken in the order of their ids.
    finished = models.BooleanField(default=False)
    impact = models.JSONField(default=dict)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["place", "key"], name="one_tally_a_change")]

    def __str__(self) -> str:
        return self.place
