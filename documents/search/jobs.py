"""The jobs of search. Importing them makes them known to the workers."""

from documents.search.actions import DECIDE
from documents.search.indexing import INDEX, INDEX_SCANS

__all__ = ["DECIDE", "INDEX", "INDEX_SCANS"]
