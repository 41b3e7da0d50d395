"""Declares the jobs of search, and keeps the index in step with the documents."""

from django.db.models.signals import post_save
from django.dispatch import receiver

from documents.models import Document
from documents.search.actions import DECIDE
from documents.search.index import open_entry
from documents.search.indexing import INDEX

__all__ = ["DECIDE", "INDEX"]


@receiver(post_save, sender=Document)
def _index_names(instance: Document, created: bool, **_: object) -> None:
    if created:
        open_entry(instance)
