"""Finding the waiting documents that a new example can affect."""
