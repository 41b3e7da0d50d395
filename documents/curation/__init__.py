"""Administrators look after what was learned: examples, rebuilds and caution."""
