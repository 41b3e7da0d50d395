from django.db import models
from django.utils import timezone

from core.models import User
from documents.models import Decision, Document


class Conflict(models.Model):
    """A correction that contradicts examples of another class, and a person's answer to that.

    It names no class. Its parties' decisions do, and those follow every merge and division.
    """

    class Answer(models.TextChoices):
        MOVE = "move"
        KEEP = "keep"

    created_at = models.DateTimeField(default=timezone.now)
    answer = models.CharField(max_length=4, choices=Answer, blank=True, db_index=True)
    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    settled_at = models.DateTimeField(null=True)
    filed = models.PositiveIntegerField(default=0)  # By its examples, when it was settled.

    def __str__(self) -> str:
        return str(self.pk)


class Party(models.Model):
    """A document in a conflict. It counts for as long as it has the class that `decision` gave it."""

    class Role(models.TextChoices):
        CORRECTION = "correction"
        EXAMPLE = "example"
        BYSTANDER = "bystander"  # An alike example, which files nothing meanwhile and is not moved.

    conflict = models.ForeignKey(Conflict, models.CASCADE, related_name="parties")
    role = models.CharField(max_length=10, choices=Role)
    # No constraint: checking it would wait for the document's lock, whose holder may be waiting for the base.
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_constraint=False)
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")
    move = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")  # What moved an example.
    identical = models.BooleanField(default=False)  # An example with the corrected document's very features.

    def __str__(self) -> str:
        return f"{self.document_id} in {self.conflict_id}"
