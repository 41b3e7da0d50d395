"""The jobs of deletion. Importing them makes them known to the workers."""

from documents.deletion.leftovers import CLEAR
from documents.deletion.unread import READ_BINNED

__all__ = ["CLEAR", "READ_BINNED"]
