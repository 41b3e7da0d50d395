"""Alike records that wait for a rule, decided together."""
