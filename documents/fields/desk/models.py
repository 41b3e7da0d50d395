from django.db import models

from documents.fields.models import FLAGS, Lesson
from documents.models import Document


class Change(models.Model):
    """What a waiting lesson would make of another document's unflagged value."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="changes")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    flag = models.CharField(max_length=32, blank=True)

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def problem(self) -> str:
        return str(FLAGS.get(self.flag, self.flag))


class SpotCheck(models.Model):
    """A document whose values were all accepted unasked, drawn for a person to look at."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    lot = models.FloatField()  # It is drawn while the share is above this.
    accepted = models.JSONField()  # The values as the rules read them, by name.
    checked_at = models.DateTimeField(null=True, db_index=True)
    checked = models.PositiveIntegerField(default=0)  # How many values, and how many of them were wrong.
    wrong = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.pk)
