"""The kinds of report that run in the background."""

import documents.reports.runs  # noqa: F401
