"""The full-text index: its engines, its words and the jobs that fill it."""
