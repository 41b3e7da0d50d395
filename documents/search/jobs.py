"""The jobs of search. Importing them makes them known to the workers."""

from documents.fulltext.indexing import INDEX, INDEX_SCANS
from documents.fulltext.properties import INDEX_PROPERTIES
from documents.fulltext.respelling import RESPELL
from documents.search.actions import DECIDE

__all__ = ["DECIDE", "INDEX", "INDEX_PROPERTIES", "INDEX_SCANS", "RESPELL"]
