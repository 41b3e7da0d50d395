"""What holds stand for. These rows are written under `lock_custody`, like the rest of custody's."""

from django.db import models
from django.utils import timezone

from core.models import User
from documents.models import Document
from documents.retention.custody.models import Hold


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
    """An archivist's word that no hold concerns a document which could not be searched whole."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="clearance", db_constraint=False
    )
    up_to = models.PositiveBigIntegerField()  # The newest criterion that the archivist was shown.
    digest = models.CharField(max_length=64, blank=True)  # Of the reading that the index had then.
    reason = models.TextField()

    def __str__(self) -> str:
        return str(self.pk)
