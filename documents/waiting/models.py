from django.db import models

from documents.models import Document


class Sketch(models.Model):
    """A MinHash of a waiting document's redacted wording. It goes when the document waits no longer."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="sketch")
    values = models.BinaryField()

    def __str__(self) -> str:
        return str(self.pk)


class Band(models.Model):
    """A hash of one part of a sketch. Alike sketches share some, which is how they are looked up."""

    sketch = models.ForeignKey(Sketch, models.CASCADE, related_name="bands")
    key = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["key", "sketch"])]

    def __str__(self) -> str:
        return f"{self.sketch_id} {self.key}"
