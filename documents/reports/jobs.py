"""The kinds of report that run in the background. Importing them makes them known to the workers."""

from documents.reports.matrices import CROSS_VALIDATION, SNAPSHOT
from documents.reports.research import RESEARCH

__all__ = ["CROSS_VALIDATION", "RESEARCH", "SNAPSHOT"]
