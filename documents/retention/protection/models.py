"""Questions for archivists, and records' history.

Like custody's rows, they are written under `lock_custody` and have no foreign key to their document.
"""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import User
from documents.models import Document
from documents.retention.models import Rule


class Cause(models.TextChoices):
    TEMPLATE = "template", _("Its template does not give it this rule")
    FORMER = "former", _("It has had another rule, which may keep it longer")
    BINNED = "binned", _("It was moved to the bin")
    DATE = "date", _("Its date was changed to an earlier one")
    NUMBER = "number", _("Its number names another dossier")


class Question(models.Model):
    """Something that would shorten a record's protection, and waits for an archivist."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="questions", db_constraint=False)
    cause = models.CharField(max_length=8, choices=Cause)
    # What its template gives, if anything; or the former rule.
    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="+")
    detail = models.JSONField(default=dict)
    declined = models.BooleanField(default=False)  # The row stays, so that the same is not asked again.
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["document", "cause"], condition=~models.Q(cause="former"), name="one_question_a_cause"
            )
        ]

    def __str__(self) -> str:
        return f"{self.document_id}: {self.cause}"


class Act(models.TextChoices):
    TEMPLATE = "template", _("Took the rule approved for its template")
    CONFIRMED = "confirmed", _("An archivist confirmed its rule")
    UNDONE = "undone", _("A decision was undone")
    INHERITED = "inherited", _("Took the rule of a PDF with the same pages")
    EDITION = "edition", _("Moved to another edition")
    ASKED = "asked", _("Became a question")
    CLOSED = "closed", _("The question no longer arises")
    KEPT = "kept", _("An archivist kept its protection")
    GIVEN_UP = "given_up", _("An archivist accepted the change")
    WITHDRAWN = "withdrawn", _("Its template’s rule was withdrawn")
    EVENT_WITHDRAWN = "event_withdrawn", _("An event was withdrawn")
    DISCARDED = "discarded", _("An archivist found that it is no record")
    OVERRIDE = "override", _("Its period was overridden")
    OVERRIDE_REMOVED = "override_removed", _("Returned to its rule")
    DOSSIER = "dossier", _("Its dossier changed")


class Change(models.Model):
    """A line of a record's history. `before` and `after` are as they read then, and empty for nothing."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="changes", db_constraint=False)
    act = models.CharField(max_length=16, choices=Act)
    cause = models.CharField(max_length=8, choices=Cause, blank=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.document_id}: {self.act}"
