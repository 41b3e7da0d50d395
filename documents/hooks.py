"""Where `documents` calls the apps nested in it. Each call that changes something is inside a transaction."""

from collections.abc import Callable

from documents.models import Document
from models_registry.models import TemplateClass

AFTER_CLASSIFICATION: list[Callable[[Document], None]] = []
"""A document has been read, or its class or status has changed."""

AFTER_REASSIGNMENT: list[Callable[[TemplateClass, TemplateClass], None]] = []
"""A merge or a division has moved documents from the first class to the second."""

RESULT_PARTS: dict[str, Callable[[Document], object]] = {}
"""Further keys of a document in the API."""


def after_classification(document: Document) -> None:
    for hook in AFTER_CLASSIFICATION:
        hook(document)
