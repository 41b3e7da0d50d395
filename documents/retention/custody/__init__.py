"""From a confirmed rule to a date: events, dossiers, overrides and holds."""
