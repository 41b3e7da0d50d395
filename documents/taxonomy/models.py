from django.db import models

from documents.models import Document
from models_registry.models import ClassAlias


class MergedDocument(models.Model):
    """A document that a class had when it was merged. In a later division, the old name follows it."""

    alias = models.ForeignKey(ClassAlias, models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.document_id} under {self.alias_id}"
