"""Copies of a live installation, and the way back. docs/operator/backup.md describes the format."""
