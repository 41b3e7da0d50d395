"""The jobs of search. Importing them makes them known to the workers."""

from documents.search.actions import DECIDE
from documents.search.indexing import INDEX, INDEX_SCANS
from documents.search.properties import INDEX_PROPERTIES

__all__ = ["DECIDE", "INDEX", "INDEX_PROPERTIES", "INDEX_SCANS"]
