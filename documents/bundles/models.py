from django.db import models

from documents.models import Document


class Split(models.Model):
    """A PDF that has been split, with the earlier state that an undo must put back."""

    original = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="split")
    was_example = models.BooleanField()
    was_retention_only = models.BooleanField()

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def parts(self) -> models.QuerySet["Part"]:
        """The rows of its direct parts, in the order of their pages."""
        rows = Part.objects.filter(whole=self.pk).exclude(link=Part.Link.INDIRECT)
        return rows.select_related("document").order_by("pk")


class Part(models.Model):
    """Says that all the pages of `document` are also in `whole`, however many splits lie between them."""

    class Link(models.TextChoices):
        CREATED = "created"
        FOUND = "found"  # Its bytes were already stored, as a document that owes nothing to the split.
        INDIRECT = "indirect"  # A part of a part, or of a split that was undone.

    whole = models.ForeignKey(Document, models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")  # None once erased.
    link = models.CharField(max_length=8, choices=Link)

    def __str__(self) -> str:
        return f"{self.whole_id}: {self.document_id}"
