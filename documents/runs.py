"""ZIPs and imports. Their file names, paths and refusals may name people, so the registry holds none."""

from models_registry.models import AbstractRun


class Run(AbstractRun):
    """An uploaded ZIP or table, from its arrival to its report."""
