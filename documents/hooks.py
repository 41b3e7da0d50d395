"""Where `documents` calls the apps nested in it. Each call is inside a transaction."""

from collections.abc import Callable

from documents.models import Document

AFTER_CLASSIFICATION: list[Callable[[Document], None]] = []
"""A document has been read, or its class or status has changed."""


def after_classification(document: Document) -> None:
    for hook in AFTER_CLASSIFICATION:
        hook(document)
