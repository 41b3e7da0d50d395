from documents.deletion.leftovers import CLEAR

__all__ = ["CLEAR"]
