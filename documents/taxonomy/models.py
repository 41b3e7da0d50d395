from django.db import models

from documents.models import Document
from models_registry.models import ClassAlias


class MergedDocument(models.Model):
    """A document that an old name stood for when its class was merged. The name follows it in a division."""

    alias = models.ForeignKey(ClassAlias, models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.document_id} under {self.alias_id}"
