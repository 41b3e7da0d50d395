"""Ready documents, likely duplicates, exports and the feed of changes."""
