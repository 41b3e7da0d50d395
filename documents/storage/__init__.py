"""A document's stored files, and what is drawn or read from them on demand."""
