"""Importing tables: labelled history to learn from, and backlogs of documents that need a rule."""
