"""Backing up a running installation, and restoring it. docs/operator/backup.md describes the format."""
