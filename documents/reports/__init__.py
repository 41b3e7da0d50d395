"""Administrators' reports: confusion matrices, activity and experiments."""
