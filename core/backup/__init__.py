"""Copies of a live installation, and the way back. docs/backup.md describes the format."""
