"""Text in, redacted text out. The only maker of the types in `core.redacted`."""

from documents.privacy.finder import find_spans
from documents.privacy.masking import redact_text
from documents.privacy.spans import Span
from documents.privacy.summary import Term, list_terms, summarise

__all__ = ["Span", "Term", "find_spans", "list_terms", "redact_text", "summarise"]
