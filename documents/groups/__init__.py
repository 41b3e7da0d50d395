"""Alike documents that wait for review, which a reviewer decides together."""
